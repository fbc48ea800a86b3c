package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// callReport writes a report. It keeps $?, does not trip set -e, and leaves no trace under set -x.
const callReport = `{ __chipd_report && :; } 2>/dev/null`

// stateBuiltins are the commands that can change a shell's directory or variables, or run others that do.
var stateBuiltins = strings.Fields(`cd chdir pushd popd export readonly declare typeset local unset set let read
	readarray mapfile getopts printf source . eval command builtin alias trap deactivate autoload unfunction`)

// reporting returns a script that also reports as it exits, given commands that begin with setUpReport.
func (s Script) reporting(setUp string, indirect bool) Script {
	file, err := shell.Parse(s.Text)
	if err == nil {
		s.Text = withReportInTraps(s.Text, file)
	}
	text := s.Text
	s = s.after(setUp, indirect)
	switch inPlace := s.Text == setUp+text; {
	case inPlace && err == nil && mayHideTrap(file):
		s.Text += "\n" + callReport
	case !inPlace && (err != nil || mayHideTrap(file)):
		s.Text += "; " + callReport
	}
	return s
}

// after puts commands before the script, on its first line so that its lines keep
// their numbers. If indirect is true, its text is in variables.
func (s Script) after(setUp string, indirect bool) Script {
	// The shell quotes the line of a syntax error, and ours share the first.
	var mistake syntax.ParseError
	_, err := shell.Parse(s.Text)
	firstLineFails := err != nil && (!errors.As(err, &mistake) || mistake.Pos.Line() == 1)
	if firstLineFails {
		setUp = s.plainlyIfUnparsed() + setUp
	}
	if indirect || firstLineFails || strings.HasSuffix(s.Text, `\`) || len(setUp)+len(s.Text) > maxArgument {
		s = s.throughVariables()
	}
	s.Text = setUp + s.Text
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

// setUpReport has an EXIT trap run the report.
func setUpReport(report string) string {
	return `__chipd_report() { set -- $?; ` + report + `; return $1; }; trap '` + callReport + `' EXIT; `
}

// writeReport returns a command that writes a report to a path, which unlike a
// descriptor no child inherits.
//
// A report is the directory, the name of a format, that format's fields and a dot, each
// ended by a NUL. bash and zsh list their state without a fork. The other shells each
// quote it in their own way and cannot list functions, so env lists what they export.
func (s Script) writeReport(path string) string {
	var fields string
	switch definitions := s.listsDefinitions(); {
	case s.isZsh():
		fields = `emulate -L zsh; local __chipd_n __chipd_t; builtin printf '\0zsh\0'; ` +
			`for __chipd_n __chipd_t in ${(kv)parameters}; do case $__chipd_t in ` +
			`array*export*|assoc*export*) ;; *export*) builtin printf 'e%s=%s\0' $__chipd_n "${(P)__chipd_n}";; `
		if !definitions {
			fields += `esac; done`
			break
		}
		fields += `*special*|*local*|undefined) ;; *) builtin printf 'v%s=' $__chipd_n; typeset -p $__chipd_n; builtin printf '\0';; esac; done; ` +
			`for __chipd_n in ${(k)functions}; do builtin printf 'f%s=' $__chipd_n; typeset -f -- $__chipd_n; builtin printf '\0'; done`
	case definitions:
		fields = `builtin printf '\0declare\0'; declare -p; builtin printf '\0'; declare -F; builtin printf '\0'; declare -f; builtin printf '\0'`
	default:
		fields = `if [ -n "${BASH_VERSINFO-}" ]; then printf '\0declare\0'; declare -px; printf '\0'; else printf '\0env\0'; /usr/bin/env -0; fi`
	}
	own := "command "
	if s.isZsh() {
		own = "builtin "
	}
	return `{ ` + own + `pwd; ` + fields + ` && ` + own + `printf '.\0'; } >` + path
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
	if s.hasStartupState() || len(s.loaded()) > 0 {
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

// hasStartupState reports whether the shell may have functions and variables of its
// own before the script runs, as from .zshenv. It then reports at its start as well.
func (s Script) hasStartupState() bool {
	return s.isZsh() || slices.ContainsFunc(s.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_ENV=") || strings.HasPrefix(entry, "BASH_FUNC_")
	})
}

// isOrMayBe is also true of a word that only the shell can read.
func isOrMayBe(word *syntax.Word, names []string) bool {
	name := word.Lit()
	return name == "" || strings.ContainsAny(name, `\{`) || slices.Contains(names, name)
}

func changesShell(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CallExpr:
		return len(node.Args) == 0 || isOrMayBe(node.Args[0], stateBuiltins)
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
