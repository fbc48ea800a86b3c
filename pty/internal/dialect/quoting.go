package dialect

import (
	"strconv"
	"strings"
)

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func quotedOnOneLine(text string) string {
	return strings.ReplaceAll(singleQuoted(text), "\n", `'$'\n''`)
}

// unquoteLine undoes a shell's "...", '...' and $'...' up to the first newline outside them.
func unquoteLine(text string) (line, rest string) {
	var plain []byte
	var quote byte // the one that is open
	escapes := true
	for text != "" {
		c, size := text[0], 1
		switch {
		case quote == 0 && c == '\n':
			return string(plain), text[1:]
		case quote == 0 && c == '"':
			quote = '"'
		case quote == 0 && c == '\'':
			quote, escapes = '\'', false
		case quote == 0 && strings.HasPrefix(text, "$'"):
			quote, size = '\'', 2
		case c == quote:
			quote, escapes = 0, true
		case escapes && c == '\\' && len(text) > 1:
			c, size = unescape(text, quote)
			plain = append(plain, c)
		default:
			plain = append(plain, c)
		}
		text = text[size:]
	}
	return string(plain), ""
}

// unescape reads the escape that the text starts with. Between double quotes
// that is any byte, even a newline, which bash 3 writes so.
func unescape(text string, quote byte) (c byte, size int) {
	if quote != '\'' {
		return text[1], 2
	}
	if text[1] == 'E' {
		return '\x1b', 2
	}
	value, _, rest, err := strconv.UnquoteChar(text, quote)
	if err != nil {
		return text[1], 2
	}
	return byte(value), len(text) - len(rest)
}
