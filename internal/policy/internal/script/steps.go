package script

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/lazy"
)

// maxDirs bounds the directories that one command may be in.
const maxDirs = 32

// A Step is one call of a plain command.
type Step struct {
	Call
	Dirs   []string // where it may run
	Writes bool     // its output goes to a file
}

// Steps returns the calls of a command that is only chains and pipes of them,
// and that keeps its directory and its redirections within the workspace. It
// leaves out cd, set -e, and harmless variables and time limits in front of a call.
// The error says what else the command has.
func Steps(command, dir string, workspace Workspace) ([]Step, error) {
	if strings.ContainsFunc(command, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		return nil, errors.New("has control characters")
	}
	file, err := parse(command)
	if err != nil {
		return nil, errors.New("cannot be parsed")
	}
	if !workspace.Holds(dir, ".") {
		return nil, errors.New("runs outside the workspace")
	}
	r := stepReader{workspace: workspace, visited: []string{dir}}
	syntax.Walk(file, r.checkExpansion)
	r.list(file.Stmts, r.visited, false)
	return r.steps, r.err
}

type stepReader struct {
	workspace Workspace
	visited   []string // every directory so far; after a failure, the shell may be in any
	steps     []Step
	err       error // the first
}

func (r *stepReader) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *stepReader) checkExpansion(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		if _, isText := quotedText(node); !isText {
			r.refuse("has a nested command")
		}
	case *syntax.ArithmExp, *syntax.ExtGlob:
		r.refuse("has an expansion that can run commands")
	case *syntax.ParamExp:
		if !isPlainVariable(node) {
			r.refuse("has an expansion that can run commands")
		}
	}
	return r.err == nil
}

// list reads statements that start in one of dirs.
func (r *stepReader) list(stmts []*syntax.Stmt, dirs []string, writes bool) {
	for _, stmt := range stmts {
		r.statement(stmt, dirs, writes)
		dirs = r.visited
	}
}

// statement returns the directories that the shell may be in if it succeeds.
func (r *stepReader) statement(stmt *syntax.Stmt, dirs []string, writes bool) []string {
	if r.err != nil || stmt == nil {
		return dirs
	}
	for _, redirect := range stmt.Redirs {
		writes = r.redirection(redirect, dirs) || writes
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		after := r.call(cmd, dirs, writes)
		if !stmt.Negated {
			return after
		}
	case *syntax.BinaryCmd:
		after := r.statement(cmd.X, dirs, writes)
		if cmd.Op == syntax.AndStmt {
			return r.statement(cmd.Y, after, writes)
		}
		if cmd.Op == syntax.OrStmt {
			dirs = r.visited
		}
		r.statement(cmd.Y, dirs, writes)
	case *syntax.Subshell:
		outer := r.visited
		r.visited = dirs
		r.list(cmd.Stmts, dirs, writes)
		r.visited = outer
	case *syntax.Block:
		r.list(cmd.Stmts, dirs, writes)
	case *syntax.TimeClause:
		r.statement(cmd.Stmt, dirs, writes)
	case *syntax.DeclClause, *syntax.FuncDecl:
		r.refuse("changes the shell's state")
	default:
		r.refuse("is more than a chain of commands")
	}
	return r.visited
}

var (
	descriptor = lazy.Regexp(`^(\d+|-)$`)
	devices    = []string{"/dev/null", "/dev/stdout", "/dev/stderr"}
)

func (r *stepReader) redirection(redirect *syntax.Redirect, dirs []string) (writes bool) {
	target := wordOf(redirect.Word)
	switch op := redirect.Op; {
	case redirect.N != nil && !descriptor().MatchString(redirect.N.Value):
		r.refuse("changes the shell's state")
	case op == syntax.Hdoc || op == syntax.DashHdoc || op == syntax.WordHdoc:
	case target.Form != Literal:
		r.refuse("redirects to a path that is not literal")
	case (op == syntax.DplIn || op == syntax.DplOut) && descriptor().MatchString(target.Text):
	case slices.Contains(devices, target.Text):
	case op == syntax.DplIn || op == syntax.DplOut: // bash expands the word twice
		r.refuse("redirects to %s", target.Text)
	default:
		writes = op != syntax.RdrIn
		for _, dir := range dirs {
			if !r.workspace.Holds(dir, target.Text) || writes && !r.workspace.MayWrite(dir, target.Text) {
				r.refuse("redirects to %s", target.Text)
			}
		}
	}
	return writes
}

// HarmlessVariable is true of those that change how a program reports, and not what it runs.
func HarmlessVariable(name string) bool {
	switch name {
	case "CI", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "TERM", "COLUMNS", "LINES", "LANG", "LC_ALL", "TZ", "DEBUG", "NODE_ENV",
		"RUST_BACKTRACE", "RUST_LOG", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "CGO_ENABLED", "GOOS", "GOARCH":
		return true
	default:
		return false
	}
}

var (
	seconds    = lazy.Regexp(`^[\d.]+[smhd]?$`)
	strictMode = lazy.Regexp(`^set( -[eux]+| -[eux]*o pipefail)+$`)
)

func (r *stepReader) call(expr *syntax.CallExpr, dirs []string, writes bool) []string {
	call := callOf(expr.Args)
	if len(call) == 0 {
		r.refuse("changes the shell's state")
		return dirs
	}
	for _, assign := range expr.Assigns {
		literal := assign.Index == nil && assign.Array == nil && (assign.Value == nil || wordOf(assign.Value).Form == Literal)
		if !literal || !HarmlessVariable(assign.Name.Value) {
			r.refuse("sets %s", assign.Name.Value)
		}
	}
	if len(call) == 2 && call.StartsWith("cd") {
		return r.enter(call[1], dirs)
	}
	if call.IsLiteral() && strictMode().MatchString(strings.Join(call.Texts(), " ")) {
		return dirs
	}
	if len(call) > 2 && call.StartsWith("timeout") && seconds().MatchString(call[1].Text) {
		call = call[2:]
	}
	if call[0].Form != Literal {
		r.refuse("runs a program that is not literal")
	}
	r.steps = append(r.steps, Step{call, dirs, writes})
	return dirs
}

func (r *stepReader) enter(target Word, dirs []string) (entered []string) {
	for _, dir := range dirs {
		if target.Form != Literal || strings.HasPrefix(target.Text, "-") || !r.workspace.Holds(dir, target.Text) {
			r.refuse("may leave the workspace")
		}
		entered = append(entered, filepath.Clean(r.workspace.Join(dir, target.Text)))
	}
	r.visited = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.visited, entered))))
	if len(r.visited) > maxDirs {
		r.refuse("changes its directory too often")
	}
	return entered
}
