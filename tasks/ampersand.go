package tasks

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsedBrackets keeps the parser, which recurses, from a command that
// could exhaust the stack. Such a command runs unchanged.
const maxParsedBrackets = 20000

// withoutAmpersand removes the & operator that ends a command, if there is one.
// A & that is quoted, escaped, or in a comment or here-document is none.
func withoutAmpersand(command string) (script string, found bool) {
	if !strings.Contains(command, "&") || strings.Count(command, "(")+strings.Count(command, "{") > maxParsedBrackets {
		return command, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return command, false
	}
	last := file.Stmts[len(file.Stmts)-1]
	at := int(last.Semicolon.Offset())
	if !last.Background || at >= len(command) || command[at] != '&' {
		return command, false
	}
	return command[:at] + " " + command[at+1:], true
}
