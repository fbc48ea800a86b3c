package dialect

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// bookkeeping are the variables that a shell or its terminal sets anew for each command.
var bookkeeping = []string{"_", "SHLVL", "PWD", "OLDPWD", "SHELLOPTS", "BASHOPTS", "GPG_TTY"}

// ParseReport returns what the last whole report says, given the environment that the shell began with.
func ParseReport(reports string, began []string) (dir string, env []string, ok bool) {
	whole := strings.Split(reports, "\x00.\x00")
	if len(whole) < 2 {
		return "", nil, false
	}
	fields := strings.Split(whole[len(whole)-2], "\x00")
	if len(fields) < 2 || !strings.HasPrefix(fields[0], "/") {
		return "", nil, false
	}
	env = fields[2:]
	if fields[1] == "declare" {
		env = parseDeclarations(strings.Join(env, ""))
	}
	// A shell can neither list nor change an entry such as "a.b=c", or an exported function.
	env = slices.DeleteFunc(env, func(entry string) bool { return !isVariable(entry) })
	env = append(env, slices.DeleteFunc(slices.Clone(began), isVariable)...)
	return strings.TrimSuffix(fields[0], "\n"), WithoutBookkeeping(env), true
}

// WithoutBookkeeping returns a copy without the variables that mean nothing to a later command.
func WithoutBookkeeping(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return slices.Contains(bookkeeping, nameOf(entry)) })
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}

func isVariable(entry string) bool { return syntax.ValidName(nameOf(entry)) }

// parseDeclarations reads lines such as `declare -x NAME="value"`. The shell
// parser will not do, since it takes only UTF-8. Arrays and names without a
// value reach no child, and are left out.
func parseDeclarations(text string) (env []string) {
	for text != "" {
		var line string
		line, text = unquoteLine(text)
		words := strings.SplitN(line, " ", 3)
		if len(words) == 3 && !strings.ContainsAny(words[1], "aAn") && strings.Contains(words[2], "=") {
			env = append(env, words[2])
		}
	}
	return env
}

// unquoteLine undoes bash's "..." and $'...' up to the first newline outside them.
func unquoteLine(text string) (line, rest string) {
	var plain []byte
	var quote byte // the one that is open
	for text != "" {
		c, size := text[0], 1
		switch {
		case quote == 0 && c == '\n':
			return string(plain), text[1:]
		case quote == 0 && c == '"':
			quote = '"'
		case quote == 0 && strings.HasPrefix(text, "$'"):
			quote, size = '\'', 2
		case c == quote:
			quote = 0
		case c == '\\' && len(text) > 1:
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
