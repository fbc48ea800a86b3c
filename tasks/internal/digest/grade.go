package digest

import "bytes"

const (
	// gradedBytes is the width that a line is clipped to before it is graded.
	gradedBytes = 1024
	// placeWeight is that of a line such as "main.go:3:1: text" without a signal.
	placeWeight = 40
)

// grade says how strongly a line announces a failure, from 0 to 100, and
// which signal says so. It does not allocate.
func grade(line []byte) (weight, index int) {
	line = trimBlanks(line)
	if passes(line) {
		return 0, 0
	}
	scan := sharedScanner()
	for at, i := scan.find(line, 0); at >= 0; at, i = scan.find(line, at+len(signals[i].word)) {
		w := weigh(line, at, &signals[i])
		if w == warningWeight && weight < 70 && !hasFoldedPrefix(line[at:], "warning: data race") {
			return w, i
		}
		if w > weight {
			weight, index = w, i
		}
	}
	if startsWithPlace(line) {
		weight = max(placeWeight, min(weight+10, 100))
	}
	return weight, index
}

// weigh judges one occurrence of a signal by what stands around it.
func weigh(line []byte, at int, sig *signal) int {
	start, end := at, at+len(sig.word)
	if !isLetter(sig.word[0]) {
		if start == 0 {
			return sig.label
		}
		return sig.prose
	}
	if last := line[end-1]; isLetter(last) {
		for isLetter(byteAt(line, end)) && isUpper(line[end]) == isUpper(last) {
			end++
		}
	} else if last == ' ' {
		end--
	} else if last == '_' {
		return weighCode(line[start:end], sig)
	}
	for isWord(byteAt(line, start-1)) {
		start--
	}
	before, after := line[:start], line[end:]
	switch {
	case continuesName(after) || negated(before, after):
		return 0
	case start < at:
		return weighTypeName(line[start:], at-start, after, sig)
	case endsInName(before):
		return 0
	case isLabel(before, line[start:end], after):
		return sig.label
	}
	return sig.prose
}

// weighCode judges the start of a constant such as ERR_MODULE_NOT_FOUND.
func weighCode(word []byte, sig *signal) int {
	if isUpper(word[0]) {
		return sig.label
	}
	return 0
}

// weighTypeName judges a signal that ends a longer name, as in "TypeError: ".
func weighTypeName(name []byte, at int, after []byte, sig *signal) int {
	switch {
	case !isUpper(name[at]) && name[at-1] != '_', hasFoldedPrefix(name, "test"):
		return 0
	case len(after) > 0 && after[0] == ':':
		return sig.label
	case name[at-1] == '_' || !isUpper(name[0]):
		return 0
	}
	return sig.prose
}

// continuesName reports whether the word before after is part of a path or an identifier.
func continuesName(after []byte) bool {
	switch c := byteAt(after, 0); c {
	case '.', '-', '/', '@':
		return isWord(byteAt(after, 1)) && !hasFoldedPrefix(after, "/error")
	case ':':
		return byteAt(after, 1) == ':'
	case '(':
		return byteAt(after, 1) != 's'
	default:
		return isWord(c)
	}
}

// endsInName reports whether the word after before is part of a path or an option.
func endsInName(before []byte) bool {
	c := byteAt(before, len(before)-1)
	return c == '/' || c == '.' && isWord(byteAt(before, len(before)-2)) || c == '-'
}

// negated recognises "0 errors", "no failures" and "Failed: 0".
func negated(before, after []byte) bool {
	before = trimBlanks(before)
	for _, word := range [...]string{"0", "no", "zero", "without", "0 tests", "0 test", "expected"} {
		if hasFoldedSuffix(before, word) {
			if c := byteAt(before, len(before)-len(word)-1); !isWord(c) && c != ':' && c != '.' {
				return true
			}
		}
	}
	i := 0
	for i < len(after) && (after[i] == ' ' || after[i] == ':' || after[i] == '=' || after[i] == '"') {
		i++
	}
	value := after[i:]
	if byteAt(value, 0) == '0' {
		return !isWord(byteAt(value, 1)) && !isDigit(byteAt(value, 2)) || byteAt(value, 1) == ' '
	}
	for _, word := range [...]string{"null", "none", "false", "nil", "<nil>"} {
		if hasFoldedPrefix(value, word) {
			return len(value) == len(word) || value[len(word)] == ',' || value[len(word)] == '}'
		}
	}
	return false
}

// isLabel reports whether a word is set off from the text, not part of a sentence.
func isLabel(before, word, after []byte) bool {
	next := byteAt(after, 0)
	if len(before) == 0 || next == ':' || next == '[' || next == '!' || next == ']' || isUpper(word[len(word)-1]) {
		return true
	}
	before = trimBlanks(before)
	last := byteAt(before, len(before)-1)
	if last == '"' || last == '=' {
		return hasFoldedSuffix(bytes.TrimRight(before, `"=: `), "level")
	}
	return !isLetter(last) && last != ',' && last != '\'' && last != '`' && last != '(' && !isDigit(last) ||
		hasFoldedPrefix(after, " at ") || hasFoldedSuffix(before, "npm")
}

var (
	passStarts = [...]string{
		"ok ", "ok\t", "pass ", "pass:", "passed ", "--- pass", "--- skip", "=== ", "✓", "✔", "√", "(pass)",
		"[ run ", "[       ok", "[ok]", "[pass", "# subtest", "compiling ", "downloading ", "downloaded ", "checking ",
	}
	passEnds = [...]string{"... ok", "...ok", ".. ok", ": ok", " passed", "[ok]", " skipped", "... pass"}
)

// passes reports whether a trimmed line tells of success or progress, whatever else it says.
func passes(line []byte) bool {
	if len(line) == 0 {
		return false
	}
	first, last := line[0]|0x20, line[len(line)-1]|0x20
	for _, word := range passStarts {
		if word[0]|0x20 == first && hasFoldedPrefix(line, word) {
			return word != "=== " || len(line) > 4 && isUpper(line[4]) && !hasFoldedPrefix(line[4:], "fail")
		}
	}
	for _, word := range passEnds {
		if word[len(word)-1]|0x20 == last && hasFoldedSuffix(line, word) {
			return !isDigit(byteAt(line, len(line)-len(word)-1)) || isUpper(line[len(line)-1])
		}
	}
	return bytes.Contains(line, []byte(" PASSED ")) || bytes.Contains(line, []byte(" Passed "))
}

// startsWithPlace recognises "dir/name.ext:12:" and "name.ext(12,5):".
func startsWithPlace(line []byte) bool {
	dot := -1
	for i, c := range line {
		switch c {
		case '.':
			dot = i
		case ' ':
			return false
		case ':', '(':
			if dot < 0 || !isLetter(byteAt(line, dot+1)) || !isDigit(byteAt(line, i+1)) {
				return false
			}
			rest := bytes.TrimLeft(line[i+1:], "0123456789:,.-()")
			return len(rest) > 1 && rest[0] == ' ' && line[len(line)-len(rest)-1] == ':'
		}
	}
	return false
}

func trimBlanks(line []byte) []byte {
	for len(line) > 0 && line[0] <= ' ' {
		line = line[1:]
	}
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}
