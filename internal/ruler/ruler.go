// Package ruler shortens the lines that programs draw across a terminal. Beyond
// ASCII, each of their characters can cost a model three tokens.
package ruler

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minRuler  = 12 // equal characters in a row
	keptRuler = 3
)

// Shorten returns a line that is drawn as a ruler, with or without a title in it,
// with three characters for each run. A ruler of ASCII, which costs a model little,
// is shortened only if it is all that the line has.
func Shorten(line string) string {
	c, size := utf8.DecodeRuneInString(line)
	stroke := line[:size]
	isStroke := size == 1 && strings.ContainsRune("=-_*#", c) || size > 1 && unicode.IsSymbol(c) && c != utf8.RuneError
	title := strings.TrimLeft(line, stroke)
	if !isStroke || len(line)-len(title) < minRuler*size || size == 1 && title != "" {
		return line
	}
	end := len(strings.TrimRight(title, stroke))
	return line[:keptRuler*size] + title[:min(len(title), end+keptRuler*size)]
}
