package tasks

import (
	"strings"

	"github.com/chipd/chipd/internal/shell"
)

// withoutAmpersand removes the & operator that ends a command, if there is one.
// A & that is quoted, escaped, or in a comment or here-document is none.
func withoutAmpersand(command string) (script string, found bool) {
	if !strings.Contains(command, "&") {
		return command, false
	}
	file, err := shell.Parse(command)
	if err != nil {
		return withoutPlainAmpersand(command)
	}
	if len(file.Stmts) == 0 {
		return command, false
	}
	last := file.Stmts[len(file.Stmts)-1]
	at := int(last.Semicolon.Offset())
	if !last.Background || at >= len(command) || command[at] != '&' {
		return command, false
	}
	return command[:at] + " " + command[at+1:], true
}

// withoutPlainAmpersand is for the few commands that bash takes and the parser
// does not. It leaves alone whatever could be a comment or a here-document.
func withoutPlainAmpersand(command string) (script string, found bool) {
	script, found = strings.CutSuffix(strings.TrimRight(command, " \t\n"), "&")
	lastLine := script[strings.LastIndexByte(script, '\n')+1:]
	if !found || strings.TrimSpace(lastLine) == "" || strings.ContainsAny(lastLine[len(lastLine)-1:], `&|;<>\`) ||
		strings.Contains(lastLine, "#") || strings.Contains(script, "<<") {
		return command, false
	}
	return script, true
}
