package redact

import "slices"

// A class is a set of ASCII characters. None holds the newline.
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
	backslash

	letter    = lower | upper
	alnum     = letter | digit
	base64    = alnum | slash | equals
	base64URL = alnum | dash
)

func classOf(b byte) class {
	switch {
	case 'a' <= b && b <= 'z':
		return lower
	case 'A' <= b && b <= 'Z':
		return upper
	case '0' <= b && b <= '9':
		return digit
	default:
		return punctuation[b]
	}
}

var punctuation = [256]class{
	'-': dash, '_': dash, '.': dot, '/': slash, '+': slash, '=': equals, ' ': space, '\\': backslash,
}

func (c class) has(b byte) bool { return c&classOf(b) != 0 }

// run returns how many bytes at the start of text are in the class.
func (c class) run(text []byte) int {
	for i, b := range text {
		if !c.has(b) {
			return i
		}
	}
	return len(text)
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
