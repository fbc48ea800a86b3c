package script

import (
	"mvdan.cc/sh/v3/syntax"
)

// wordWork is what a word or a statement costs in each world, beside a byte that is parsed.
const wordWork = 16

// A Run is a call as it may come to run: with the values of its variables, and in a directory.
type Run struct {
	Call
	Dir string // absolute and clean, unless it starts with Unknown; it may have patterns
}

// Trace follows a command from a directory and an environment, and returns every
// way in which its calls may run. Any cd may fail, and any branch may be taken. What
// it cannot follow is Unknown, never a guess. With an error, the list is incomplete.
func Trace(command, dir string, env func(name string) string) ([]Run, error) {
	t := tracer{env: env, functions: map[string]*syntax.Stmt{}}
	t.ever = worlds{world{dir: dir}.with(parameters)}
	t.text(command, t.ever, frame{})
	for _, trap := range t.traps {
		t.text(trap, t.ever, frame{depth: 1})
	}
	return t.runs, t.err
}

type tracer struct {
	budget
	env       func(string) string
	functions map[string]*syntax.Stmt
	runs      []Run
	traps     []string // texts that may run at any time
	ever      worlds   // all so far
}

// A frame is what surrounds a statement.
type frame struct {
	depth    int
	tested   bool         // its failure does not end the shell, even after set -e
	input    *syntax.Stmt // what is piped into it
	breaks   *worlds      // gathers those that leave a round of a loop; nil outside one
	returns  *worlds      // likewise for a function
	function string       // the innermost
}

func (f frame) testing() frame {
	f.tested = true
	return f
}

func (f frame) subshell() frame { return frame{depth: f.depth, tested: true, function: f.function} }

// text returns the worlds after a shell text, which may not be one.
func (t *tracer) text(text string, in worlds, f frame) worlds {
	if !t.afford(len(text), f.depth) {
		return nil
	}
	file, err := parse(text)
	if err == nil {
		ok, failed := t.list(file.Stmts, in, f)
		return ok.or(failed)
	}
	f.depth++
	for _, part := range despiteMistake(text, err) {
		t.text(part, in, f)
	}
	return in.each(func(w world) world { return w.forget().lost() })
}

// list, like all that follow, returns the worlds in which it has succeeded, and those in which it has failed.
func (t *tracer) list(stmts []*syntax.Stmt, in worlds, f frame) (ok, failed worlds) {
	ok = in
	for _, stmt := range stmts {
		ok, failed = t.statement(stmt, ok.or(failed), f)
	}
	return ok, failed
}

func (t *tracer) statement(stmt *syntax.Stmt, in worlds, f frame) (ok, failed worlds) {
	if stmt == nil || len(in) == 0 || !t.afford(len(in)*wordWork, f.depth) {
		return in, in
	}
	t.ever = t.ever.or(in)
	for _, redirect := range stmt.Redirs {
		in = t.nested(redirect, in, f)
	}
	switch {
	case stmt.Background || stmt.Coprocess:
		t.command(stmt, in, f.subshell())
		return in, in
	case stmt.Negated:
		failed, ok = t.command(stmt, in, f.testing())
		return ok, failed
	default:
		return t.command(stmt, in, f)
	}
}

func (t *tracer) command(stmt *syntax.Stmt, in worlds, f frame) (ok, failed worlds) {
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		for _, w := range t.nested(cmd, in, f) {
			good, bad := t.simple(cmd, stmt.Redirs, w, f)
			ok, failed = ok.or(good), failed.or(bad)
		}
		return ok, failed
	case *syntax.BinaryCmd:
		return t.binary(cmd, in, f)
	case *syntax.Block:
		return t.list(cmd.Stmts, in, f)
	case *syntax.TimeClause:
		return t.statement(cmd.Stmt, in, f)
	case *syntax.Subshell:
		inner := f.subshell()
		inner.tested = f.tested
		t.list(cmd.Stmts, in, inner)
	case *syntax.IfClause:
		in = t.branches(cmd, in, f)
	case *syntax.CaseClause:
		in = t.nested(cmd.Word, in, f)
		for _, item := range cmd.Items { // each may follow another, as after ;&
			ok, failed = t.list(item.Stmts, in, f)
			in = in.or(ok).or(failed)
		}
	case *syntax.WhileClause:
		in = t.loop(in, f, func(in worlds, f frame) worlds {
			ok, failed := t.list(cmd.Cond, in, f.testing())
			in = ok.or(failed)
			ok, failed = t.list(cmd.Do, in, f)
			return in.or(ok).or(failed)
		})
	case *syntax.ForClause:
		in = t.forLoop(cmd, t.nested(cmd.Loop, in, f), f)
	case *syntax.DeclClause:
		in = t.nested(cmd, in, f).each(func(w world) world { return t.assign(cmd.Args, w) })
	case *syntax.FuncDecl:
		if chain, swallowed := cmd.Body.Cmd.(*syntax.BinaryCmd); swallowed { // the parser takes "&& more" for part of the body
			first := &syntax.Stmt{Cmd: &syntax.FuncDecl{Name: cmd.Name, Body: chain.X}}
			return t.binary(&syntax.BinaryCmd{Op: chain.Op, X: first, Y: chain.Y}, in, f)
		}
		// It may be called where this cannot be seen, as by a later command.
		t.statement(cmd.Body, in.each(func(w world) world { return w.with(parameters) }), frame{depth: f.depth, returns: new(worlds)})
		if cmd.Name != nil {
			t.functions[cmd.Name.Value] = cmd.Body
		}
	default:
		in = t.nested(cmd, in, f)
	}
	return in, in
}

// nested follows the substitutions within a node, and what its expansions assign.
func (t *tracer) nested(root syntax.Node, in worlds, f frame) worlds {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			t.list(node.Stmts, in, f.subshell())
		case *syntax.ProcSubst:
			t.list(node.Stmts, in, f.subshell())
		case *syntax.Stmt:
			t.statement(node, in, f.subshell())
		case *syntax.ParamExp:
			if node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull) {
				in = in.each(func(w world) world { return w.with(node.Param.Value, Unknown) })
			}
			return true
		default:
			return true
		}
		return false
	})
	return in
}

func (t *tracer) binary(cmd *syntax.BinaryCmd, in worlds, f frame) (ok, failed worlds) {
	if cmd.Op != syntax.AndStmt && cmd.Op != syntax.OrStmt {
		f = f.subshell()
		t.statement(cmd.X, in, f)
		f.input = cmd.X
		t.statement(cmd.Y, in, f)
		return in, in
	}
	firstOK, firstFailed := t.statement(cmd.X, in, f.testing())
	if cmd.Op == syntax.AndStmt {
		ok, failed = t.statement(cmd.Y, firstOK, f)
		return ok, failed.or(firstFailed)
	}
	ok, failed = t.statement(cmd.Y, firstFailed, f)
	return ok.or(firstOK), failed
}

func (t *tracer) branches(clause *syntax.IfClause, in worlds, f frame) (out worlds) {
	for ; clause != nil; clause = clause.Else {
		var met worlds
		met, in = t.list(clause.Cond, in, f.testing())
		ok, failed := t.list(clause.Then, met, f)
		out = out.or(ok).or(failed)
	}
	return out.or(in)
}

func (t *tracer) forLoop(cmd *syntax.ForClause, in worlds, f frame) (out worlds) {
	name, items := "_", Call{unknown}
	for _, w := range in {
		if iteration, ok := cmd.Loop.(*syntax.WordIter); ok {
			name, items = iteration.Name.Value, Call{unknown}
			if iteration.InPos.IsValid() {
				items, _ = scope{t, w}.words(iteration.Items)
			}
		}
		unset := func(w world) world { return w.with(name, Unknown) }
		out = out.or(t.loop(worlds{unset(w)}, f, func(in worlds, f frame) (out worlds) {
			for _, item := range items {
				ok, failed := t.list(cmd.Do, in.each(func(w world) world { return w.with(name, item.Text) }), f)
				out = out.or(ok.or(failed).each(unset))
			}
			return out
		}))
	}
	return out
}

// loop repeats a round until it has seen every world that one can start in.
// Whatever a round changes is unknown from the second on.
func (t *tracer) loop(in worlds, f frame, round func(worlds, frame) worlds) worlds {
	outer := f.breaks
	for t.err == nil {
		f.breaks = new(worlds)
		all := in.or(round(in, f)).or(*f.breaks)
		if outer != nil { // as by "break 2"
			*outer = outer.or(*f.breaks)
		}
		if len(all) == len(in) && all[0].equal(in[0]) || len(in) == 1 && all.merged()[0].equal(in[0]) {
			break
		}
		in = all.merged()
	}
	return in
}
