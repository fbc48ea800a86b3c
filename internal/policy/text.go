package policy

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/chipd/chipd/internal/lazy"
)

// SpellOut writes each character that would not show, or would move others, as
// in ⟨U+202E⟩. It keeps plain spaces, tabs and line feeds.
func SpellOut(text string) string {
	const blankBraille = '\u2800'
	var b strings.Builder
	for _, r := range text {
		invisible := !unicode.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		if invisible && r != '\n' && r != '\t' {
			fmt.Fprintf(&b, "⟨%U⟩", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var needsNoQuotes = lazy.Regexp(`^[\w@%+:,./~-][\w@%+:,./~=-]*$`)

// quote joins words so that script.Words splits them again.
func quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !needsNoQuotes().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
