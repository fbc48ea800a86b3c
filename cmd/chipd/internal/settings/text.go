package settings

import "strings"

// span is a range of bytes in a text.
type span struct{ start, end int }

// splice replaces the span with new text, which gets the file's line endings.
func splice(text string, old span, with string) string {
	if strings.Contains(text, "\r\n") {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	return text[:old.start] + with + text[old.end:]
}

func insert(text string, at int, with string) string { return splice(text, span{at, at}, with) }

// cut removes the span, and its lines if nothing else is on them.
func cut(text string, s span) string {
	lines := span{lineStart(text, s.start), nextLine(text, s.end)}
	if strings.TrimSpace(text[lines.start:s.start]+text[s.end:lines.end]) == "" {
		s = lines
	}
	return splice(text, s, "")
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// nextLine returns the end of the text if there is none.
func nextLine(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(text)
}

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// trimmedEnd returns where the blanks and line ends before the offset start.
func trimmedEnd(text string, at int) int { return len(strings.TrimRight(text[:at], " \t\r\n")) }

// nested returns the value below the keys.
func nested(keys []string, value any) any {
	if len(keys) == 0 {
		return value
	}
	return map[string]any{keys[0]: nested(keys[1:], value)}
}
