// Package escape writes out the characters that a terminal would obey or a reader would not
// see, so that a text from a command or a model can only be read as what it is.
package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Invisible is for a text that a person must judge. It writes each character that would not
// show, or would move others, as in ⟨U+202E⟩, and keeps plain spaces, tabs and line feeds.
func Invisible(text string) string {
	const blankBraille = '\u2800'
	shows := func(r rune) bool {
		blank := r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		return r == '\n' || r == '\t' || unicode.IsPrint(r) && !blank
	}
	return replace(text, shows, func(r rune) string { return fmt.Sprintf("⟨%U⟩", r) })
}

// Line makes one line of any text, with escapes such as \n and \x1b.
func Line(text string) string {
	return replace(text, unicode.IsGraphic, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

// JSON takes encoded JSON whose only white space is blanks and line feeds. It escapes
// what JSON allows in a string but a terminal obeys, and leaves the value the same.
func JSON(encoded string) string {
	return replace(encoded, func(r rune) bool { return r == '\n' || unicode.IsGraphic(r) }, func(r rune) (escapes string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escapes += fmt.Sprintf(`\u%04x`, unit)
		}
		return escapes
	})
}

func replace(text string, keep func(rune) bool, spell func(rune) string) string {
	var b strings.Builder
	for _, r := range text {
		if keep(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(spell(r))
		}
	}
	return b.String()
}
