package chips

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chipd/chipd/internal/lazy"
)

const maxIntentWords = 64

// cleanIntent returns an intent as a safe line with a capital first letter,
// without the endings that a label says by itself. It may return "".
func cleanIntent(intent, command string) string {
	words := leadingWords(withoutEscapes(intent))
	for {
		n := len(words) - max(durationEnding(words), backgroundEnding(words), usingEnding(words, command))
		if n == 0 {
			return ""
		}
		if n == len(words) {
			break
		}
		words = words[:n]
		words[n-1] = strings.TrimSuffix(words[n-1], ",")
	}
	text := strings.TrimSpace(strings.Join(words, " "))
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToTitle(first)) + text[size:]
}

// escapes matches a control sequence, a finished OSC string, or a short escape.
var escapes = lazy.Regexp(`(\x1b\[|\x{9b})[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)|\x1b([()].|[78=>])`)

// withoutEscapes drops whole escape sequences from as much of text as a line is
// made of. It is not for commands, where it would hide a part of what runs.
func withoutEscapes(text string) string {
	scanned := head(text, maxScan)
	if !strings.ContainsAny(scanned, "\x1b\u009b") {
		return text
	}
	clean := escapes().ReplaceAllLiteralString(scanned, "")
	if len(scanned) < len(text) {
		clean += ellipsis
	}
	return clean
}

// leadingWords returns a bounded number of words from the start of text. The
// last one ends in an ellipsis if there is more.
func leadingWords(text string) []string {
	words := strings.SplitN(oneLine(text, 8*maxIntentWords), " ", maxIntentWords+1)
	if len(words) > maxIntentWords {
		words[maxIntentWords] = ellipsis
	}
	return words
}

// sameWord ignores case, and the quotes and full stop that prose puts around a command.
func sameWord(a, b string) bool {
	bare := func(word string) string { return strings.Trim(word, "`'\".") }
	return strings.EqualFold(bare(a), bare(b))
}

// durationEnding returns the number of words in a final "for 5s" or "for 1.5 s".
func durationEnding(words []string) int {
	for n := 2; n <= min(3, len(words)); n++ {
		ending := words[len(words)-n:]
		if !strings.EqualFold(ending[0], "for") {
			continue
		}
		duration := strings.Join(ending[1:], " ")
		unit := strings.TrimLeft(duration, "0123456789.")
		number := strings.Trim(duration[:len(duration)-len(unit)], ".")
		isUnit := func(u string) bool { return sameWord(u, strings.TrimSpace(unit)) }
		if number != "" && strings.Count(number, ".") <= 1 && slices.ContainsFunc([]string{"ms", "s", "m", "h"}, isUnit) {
			return n
		}
	}
	return 0
}

// backgroundEnding returns the number of words in a final "in the background".
func backgroundEnding(words []string) int {
	ending := []string{"in", "the", "background"}
	if slices.EqualFunc(words[max(len(words)-len(ending), 0):], ending, sameWord) {
		return len(ending)
	}
	return 0
}

// usingEnding returns the number of words in a final "using" and the command,
// its leading words, or the command and more.
func usingEnding(words []string, command string) int {
	var called []string
	for i, word := range words[:len(words)-1] {
		if !strings.EqualFold(word, "using") {
			continue
		}
		if called == nil {
			called = leadingWords(command)
		}
		named := words[i+1:]
		if len(named) > 1 && strings.HasSuffix(named[len(named)-1], ellipsis) {
			named = named[:len(named)-1]
		}
		if n := min(len(named), len(called)); slices.EqualFunc(named[:n], called[:n], sameWord) {
			return len(words) - i
		}
	}
	return 0
}
