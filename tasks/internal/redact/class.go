package redact

import "slices"

// A class is a set of ASCII characters. Only separator holds the newline.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	dash // and the underscore
	dot
	slash // and the plus sign
	equals
	space
	tab
	backslash
	quote
	separator // a comma, or the end of a line
	flourish  // what people add to a password

	blank     = space | tab
	letter    = lower | upper
	alnum     = letter | digit
	base64    = alnum | slash | equals
	base64URL = alnum | dash
)

var classes = func() [256]class {
	table := [256]class{
		'-': dash, '_': dash, '.': dot, '/': slash, '+': slash, '=': equals, ' ': space, '\t': tab, '\\': backslash,
		'"': quote, '\'': quote, '`': quote, ',': separator, '\n': separator,
		'!': flourish, '@': flourish, '#': flourish, '$': flourish, '%': flourish, '^': flourish, '&': flourish, '*': flourish,
	}
	for i := range 26 {
		table['a'+i], table['A'+i], table['0'+i%10] = lower, upper, digit
	}
	return table
}()

func (c class) has(b byte) bool { return c&classes[b] != 0 }

// run returns how many bytes at the start of text are in the class.
func (c class) run(text []byte) int {
	for i, b := range text {
		if !c.has(b) {
			return i
		}
	}
	return len(text)
}

// runAtEnd returns how many bytes at the end of text are in the class.
func (c class) runAtEnd(text []byte) int {
	n := 0
	for n < len(text) && c.has(text[len(text)-1-n]) {
		n++
	}
	return n
}

func (c class) all(text []byte) bool { return c.run(text) == len(text) }

// occursIn reports whether any byte of text is in the class.
func (c class) occursIn(text []byte) bool { return slices.ContainsFunc(text, c.has) }

// precedes reports whether a character of the class ends before, other than as
// a part of an escape such as \n or %3D.
func (c class) precedes(before []byte) bool {
	n := len(before)
	if n == 0 || !c.has(before[n-1]) {
		return false
	}
	escaped := n >= 2 && before[n-2] == '\\' || n >= 3 && before[n-3] == '%' && digit.has(before[n-2])
	return !escaped
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
