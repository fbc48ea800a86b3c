package dialect

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// callReport writes a report. It keeps $?, does not trip set -e, and leaves no trace under set -x.
const callReport = `{ __chipd_report && :; } 2>/dev/null`

// stateBuiltins are the commands that can change a shell's directory or variables, or run others that do.
var stateBuiltins = strings.Fields(`cd chdir pushd popd export readonly declare typeset local unset set let read
	readarray mapfile getopts printf source . eval command builtin alias trap deactivate`)

// reporting returns a script that also runs the report as it exits. If indirect
// is true, its text is in variables.
func (s Script) reporting(report string, indirect bool) Script {
	before, after := setUpReport(report), ""
	file, err := shell.Parse(s.Text)
	if err == nil {
		s.Text = withReportInTraps(s.Text, file)
	}
	// The shell quotes the line of a syntax error, and ours share the first.
	var mistake syntax.ParseError
	firstLineFails := err != nil && (!errors.As(err, &mistake) || mistake.Pos.Line() == 1)
	if firstLineFails {
		before = s.plainlyIfUnparsed() + before
	}
	switch {
	case indirect || firstLineFails || strings.HasSuffix(s.Text, `\`) || len(s.Text) > maxArgument:
		s = s.throughVariables()
		if err != nil || mayHideTrap(file) {
			after = "; " + callReport
		}
	case err == nil && mayHideTrap(file):
		after = "\n" + callReport
	}
	s.Text = before + s.Text + after
	return s
}

// plainlyIfUnparsed returns a command that hands the text of throughVariables to
// a new shell if it has a syntax error, so that the message does not speak of eval.
func (s Script) plainlyIfUnparsed() string {
	if len(s.Text) > maxArgument {
		return ""
	}
	names, _ := s.inVariables()
	return fmt.Sprintf(`%[1]s -nc "$%[2]s" 2>/dev/null || exec %[1]s -c "$%[2]s" "$0"; `, singleQuoted(s.Shell), strings.Join(names, "$"))
}

// setUpReport returns what goes before a script, on its first line so that its
// lines keep their numbers. The report is run by an EXIT trap.
func setUpReport(report string) string {
	return `__chipd_report() { set -- $?; ` + report + `; return $1; }; trap '` + callReport + `' EXIT; `
}

// writeReport returns a command that writes a report to a path, which unlike a
// descriptor no child inherits.
//
// A report is the directory, the name of a format, the variables in that format
// and a dot, each ended by a NUL. bash lists its variables without a fork;
// the other shells each quote them in their own way, so env does it for them.
func writeReport(path string) string {
	return `{ pwd; if [ -n "${BASH_VERSINFO-}" ]; then printf '\0declare\0'; declare -px; printf '\0'; ` +
		`else printf '\0env\0'; /usr/bin/env -0; fi && printf '.\0'; } >` + path
}

// withReportInTraps has the script's own EXIT traps, which replace ours, report first.
func withReportInTraps(text string, file *syntax.File) string {
	var result strings.Builder
	copied := 0
	walkOwnShell(file, func(node syntax.Node) {
		action := exitTrapAction(node)
		if action == nil {
			return
		}
		start := int(action.Pos().Offset())
		result.WriteString(text[copied:start] + "'" + callReport + ";'")
		copied = start
		if action.Lit() == "-" {
			copied++
		}
	})
	return result.String() + text[copied:]
}

// exitTrapAction returns the action of a trap command that names EXIT; nil for any other node.
func exitTrapAction(node syntax.Node) *syntax.Word {
	call, ok := node.(*syntax.CallExpr)
	if !ok || len(call.Args) < 3 || call.Args[0].Lit() != "trap" {
		return nil
	}
	args := call.Args[1:]
	if args[0].Lit() == "--" {
		args = args[1:]
	} else if strings.HasPrefix(args[0].Lit(), "-") && args[0].Lit() != "-" {
		return nil
	}
	namesExit := func(word *syntax.Word) bool { return word.Lit() == "0" || strings.EqualFold(word.Lit(), "EXIT") }
	if !slices.ContainsFunc(args[1:], namesExit) {
		return nil
	}
	return args[0]
}

// mayHideTrap reports whether the script runs text from elsewhere, which could
// replace our trap unseen. Such a script reports at its end as well.
func mayHideTrap(file *syntax.File) (may bool) {
	walkOwnShell(file, func(node syntax.Node) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			may = may || slices.Contains([]string{"source", ".", "eval", "command", "builtin"}, call.Args[0].Lit())
		}
	})
	return may
}

// CanChangeShell is false for a script that only runs programs. It needs no
// report, so the shell can still replace itself with the last of them, and a
// crash of that one shows as its signal.
func (s Script) CanChangeShell() bool {
	definesFunctions := func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_ENV=") || strings.HasPrefix(entry, "BASH_FUNC_")
	}
	// zsh may get functions from .zshenv.
	if strings.HasPrefix(filepath.Base(s.Shell), "zsh") || slices.ContainsFunc(s.Env, definesFunctions) {
		return true
	}
	file, err := shell.Parse(s.Text)
	if err != nil {
		return true
	}
	changes := false
	walkOwnShell(file, func(node syntax.Node) { changes = changes || changesShell(node) })
	return changes
}

func changesShell(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		if len(node.Args) == 0 {
			return true
		}
		name := node.Args[0].Lit()
		return name == "" || strings.ContainsAny(name, `\{`) || slices.Contains(stateBuiltins, name)
	case *syntax.ParamExp:
		return node.Exp != nil
	case *syntax.BinaryCmd, *syntax.Block, *syntax.IfClause, *syntax.WhileClause:
		return false
	case syntax.Command, *syntax.ArithmExp:
		return true
	}
	return false
}

// walkOwnShell visits the nodes in their order, but for those that run in a subshell.
func walkOwnShell(file *syntax.File, visit func(syntax.Node)) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.Stmt:
			return !node.Background
		}
		visit(node)
		return true
	})
}
