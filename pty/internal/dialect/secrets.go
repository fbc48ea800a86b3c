package dialect

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// A script may set a secret and print it before it exits, as ". ./.env; echo $TOKEN"
// does. So it lists its variables after each command that could set one.

// callListing writes such a list. Like callReport, it keeps $? and leaves no trace.
const callListing = `{ __chipd_list && :; } 2>/dev/null`

// setUpListing returns what goes before a script that has callListing.
func setUpListing(path string) string {
	return `__chipd_list() { set -- $?; { printf 'list\0'; if [ -n "${BASH_VERSINFO-}" ]; then declare -p; else set; fi; ` +
		`printf '\0.\0'; } >` + path + `; return $1; }; `
}

// listing puts callListing into a script.
type listing struct {
	script    Script
	functions []string // that the script has defined so far
	loops     int      // around the statement in hand
	text      strings.Builder
	copied    int // how much of the script is in text
}

// withListings returns the script's text with callListing in it, or as it was if it needs none.
func (s Script) withListings() string {
	file := s.parseForSecrets()
	if file == nil {
		return s.Text
	}
	l := &listing{script: s}
	due := l.list(file.Stmts, false)
	l.text.WriteString(s.Text[l.copied:])
	if due && !strings.HasSuffix(s.Text, `\`) {
		l.text.WriteString("\n" + callListing)
	}
	return l.text.String()
}

// MaySetSecrets reports whether the script lists its variables before it exits.
func (s Script) MaySetSecrets() bool { return s.withListings() != s.Text }

// WrittenSecrets returns the entries "NAME=value" that the script spells out, as in "TOKEN=abc make".
func (s Script) WrittenSecrets() (entries []string) {
	if file := s.parseForSecrets(); file != nil {
		for node := range syntax.Preorder(file) {
			if assign, is := node.(*syntax.Assign); is && assign.Name != nil && s.IsSecret(assign.Name.Value) {
				if value, known := shell.Value(assign.Value, nil); known {
					entries = append(entries, assign.Name.Value+"="+value)
				}
			}
		}
	}
	return entries
}

// parseForSecrets returns nil if nobody asks for secrets, or the script cannot be read.
func (s Script) parseForSecrets() *syntax.File {
	if s.IsSecret == nil || !s.IsPOSIX() {
		return nil
	}
	file, err := shell.Parse(s.Text)
	if err != nil {
		return nil
	}
	return file
}

// list goes through statements that run one after the other. due says that a
// secret may have been set and not been listed: before them, and as the result after them.
func (l *listing) list(statements []*syntax.Stmt, due bool) bool {
	for _, statement := range statements {
		if due {
			l.insert(statement, "; ")
		}
		due = l.statement(statement)
	}
	return due
}

func (l *listing) insert(before *syntax.Stmt, operator string) {
	at := int(before.Pos().Offset())
	l.text.WriteString(l.script.Text[l.copied:at] + callListing + operator)
	l.copied = at
}

// statement leaves alone what may outlive the terminal that takes the lists: a
// background command, and the body of a function, which may be carried over.
func (l *listing) statement(statement *syntax.Stmt) (due bool) {
	if statement.Background {
		return false
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		first := l.statement(command.X)
		if first && command.Op == syntax.AndStmt {
			l.insert(command.Y, " && ")
		}
		second := l.statement(command.Y)
		return command.Op == syntax.AndStmt && second || command.Op == syntax.OrStmt && (first || second)
	case *syntax.Subshell:
		l.list(command.Stmts, false)
	case *syntax.Block:
		return l.list(command.Stmts, false)
	case *syntax.IfClause:
		for tested := false; command != nil; command = command.Else {
			tested = l.list(command.Cond, tested)
			due = l.list(command.Then, tested) || tested || due
		}
	case *syntax.CaseClause:
		for _, item := range command.Items {
			due = l.list(item.Stmts, false) || due
		}
	case *syntax.WhileClause:
		return l.loop(command.Cond, command.Do)
	case *syntax.ForClause:
		return l.loop(nil, command.Do)
	case *syntax.FuncDecl:
		if command.Name != nil {
			l.functions = append(l.functions, command.Name.Value)
		}
	case *syntax.DeclClause:
		return slices.ContainsFunc(command.Args, l.assignsSecret)
	case *syntax.CallExpr:
		return l.callSetsSecret(command)
	}
	return due
}

func (l *listing) loop(condition, body []*syntax.Stmt) (due bool) {
	l.loops++
	defer func() { l.loops-- }()
	return l.list(body, l.list(condition, false))
}

// assignsSecret is also true where only running tells the name, as in "export $(cat .env)".
func (l *listing) assignsSecret(assign *syntax.Assign) bool {
	if assign.Name == nil {
		return assign.Value != nil && assign.Value.Lit() == "" && l.loops == 0
	}
	return l.script.IsSecret(assign.Name.Value) && l.loops == 0
}

// callSetsSecret counts only a sourced file in a loop, where a list in each round could take longer than the round.
func (l *listing) callSetsSecret(call *syntax.CallExpr) bool {
	if len(call.Args) == 0 {
		return slices.ContainsFunc(call.Assigns, l.assignsSecret)
	}
	switch name := call.Args[0].Lit(); {
	case name == "source" || name == ".":
		return true
	case l.loops > 0:
		return false
	case name == "read":
		return slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return l.script.IsSecret(word.Lit()) })
	default:
		carried := l.script.Bindings[shell.Binding{Name: name, Shell: shell.Name(l.script.Shell), Function: true}]
		return name == "eval" || carried != nil || slices.Contains(l.functions, name)
	}
}
