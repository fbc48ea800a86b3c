package redact

import (
	"bytes"
	"strings"
)

// operatorLen measures the name's closing quote, a sign between blanks, and the
// value's opening quote. Blanks alone will do.
func operatorLen(text []byte) int {
	n := quoteLen(text)
	if hasPrefix(text[n:], "]") {
		n++
	}
	closed := n
	n += blank.run(text[n:])
	n += signLen(text[n:])
	n += blank.run(text[n:])
	if n == closed || isComparison(text[closed:]) || text[n-1] == ',' && quoteLen(text[n:]) == 0 {
		return 0
	}
	if hasPrefix(text[n:], `["`) {
		n++
	}
	return n + quoteLen(text[n:])
}

func signLen(text []byte) int {
	switch {
	case hasPrefix(text, ":="), hasPrefix(text, "?="), hasPrefix(text, "=>"):
		return 2
	case hasPrefix(text, "="), hasPrefix(text, ":"), hasPrefix(text, ","), hasPrefix(text, ">"), hasPrefix(text, "|"):
		return 1
	default:
		return 0
	}
}

// isComparison tells "==" from the sign before a value that starts with "=".
func isComparison(text []byte) bool {
	rest, ok := bytes.CutPrefix(text[blank.run(text):], []byte("=="))
	return ok && (len(rest) == 0 || (equals | space | quote).has(rest[0]))
}

// quoteLen measures the quote at the start of text, which may be escaped.
func quoteLen(text []byte) int {
	n := backslash.run(text)
	if n < len(text) && quote.has(text[n]) {
		return n + 1
	}
	return 0
}

// carriageReturn is how the text of a pipe or a diff shows one.
const carriageReturn = "␍"

// trimClosers takes off the punctuation of what a value stands in.
func trimClosers(value []byte) []byte {
	if len(value) == 0 || credential.has(value[len(value)-1]) {
		return value
	}
	return bytes.TrimRight(value, ",;)]}\\"+quotes)
}

func tokenLen(text []byte) int {
	n := digit.run(text)
	if n > 0 && hasPrefix(text[n:], "|") { // Laravel numbers its tokens
		n++
	}
	for n < len(text) && (credential.has(text[n]) || strings.IndexByte("~:%", text[n]) >= 0) {
		n++
	}
	return n
}

// quotedLen measures up to the closing quote or the end of the line.
func quotedLen(text []byte, quote byte) int {
	for i, b := range text {
		closes := b == quote && (i == 0 || text[i-1] != '\\' || !nameChar.occursIn(text[i+1:min(i+2, len(text))]))
		if closes || b == '\n' {
			return i - backslash.runAtEnd(text[:i])
		}
	}
	return len(text)
}

// wordLen measures up to a blank or the end of the line.
func wordLen(text []byte) int {
	for i, b := range text {
		if b <= ' ' || b == carriageReturn[0] && hasPrefix(text[i:], carriageReturn) {
			return i
		}
	}
	return len(text)
}

// fieldLen measures a value that has no quotes of its own, and that the next
// field may follow without a blank, as in a URL or a connection string.
func fieldLen(text []byte) int {
	start := credential.run(text)
	end := start + wordLen(text[start:])
	for i := start; i < end; i++ {
		b, rest := text[i], text[i+1:]
		switch b {
		case '&', ';', ',':
			n := (letter | dash | space).run(rest)
			if n > 0 && (hasPrefix(rest[n:], "=") || b == ',' && hasPrefix(rest[n:], ":")) {
				return i
			}
		case '"', '\'', '`':
			if len(rest) > 0 && strings.IndexByte(",;:)]}>", rest[0]) >= 0 {
				return i
			}
		case '<', '\\':
			if hasPrefix(text[i:], "</") || hasPrefix(text[i:], `\n`) || hasPrefix(text[i:], `\r\n`) {
				return i
			}
		}
	}
	return end
}

// lastLine returns what follows the last newline.
func lastLine(text []byte) []byte { return text[bytes.LastIndexByte(text, '\n')+1:] }
