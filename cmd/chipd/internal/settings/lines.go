package settings

import (
	"slices"
	"strings"
)

// Line returns the edit that adds a line to Git's list of excluded files.
func Line(text string) Edit { return Add("line", text) }

// linesSyntax has one list, which always exists, so the methods for other values are never called.
type linesSyntax struct{ syntax }

func (linesSyntax) decode(text string) (map[string]any, error) {
	lines := []any{}
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return map[string]any{"line": lines}, nil
}

func (linesSyntax) add(text string, _ []string, item any) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + item.(string) + "\n"
}

func (linesSyntax) removeItem(text string, _ []string, index int) string {
	return strings.Join(slices.Delete(slices.Collect(strings.Lines(text)), index, index+1), "")
}
