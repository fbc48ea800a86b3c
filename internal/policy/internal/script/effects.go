package script

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// simple follows assignments and a call in one world.
func (t *tracer) simple(expr *syntax.CallExpr, redirects []*syntax.Redirect, w world, f frame) (ok, failed worlds) {
	call, goesOn := scope{t, w}.words(expr.Args)
	switch {
	case !goesOn:
		return nil, nil
	case len(call) == 0:
		after := worlds{t.assign(expr.Assigns, w)}
		return after, after
	}
	ok, failed = t.call(call, redirects, t.assign(expr.Assigns, w), f)
	if !f.tested {
		failed = slices.DeleteFunc(slices.Clone(failed), func(w world) bool { return w.holds(exitsOnError, "on") })
	}
	for _, assign := range expr.Assigns { // these lasted only for the call
		restore := func(after world) world {
			return after.with(assign.Name.Value, scope{t, w}.lookUp(assign.Name.Value)...)
		}
		ok, failed = ok.each(restore), failed.each(restore)
	}
	return ok, failed
}

func (t *tracer) assign(assigns []*syntax.Assign, w world) world {
	for _, assign := range assigns {
		switch {
		case !t.afford(len(w.variables), 0):
		case assign.Name == nil && strings.Trim(assign.Value.Lit(), "-agrx") == "" && assign.Value.Lit() != "":
		case assign.Name == nil: // as in declare -n, or export $(cat .env)
			return w.forget()
		case !assign.Naked:
			w = w.with(assign.Name.Value, scope{t, w}.value(assign)...)
		}
	}
	return w
}

func (t *tracer) call(c Call, redirects []*syntax.Redirect, w world, f frame) (ok, failed worlds) {
	if len(c) == 0 || !t.afford(len(c)*wordWork, f.depth) {
		return nil, nil
	}
	t.record(c, w)
	out := worlds{w}
	switch name := c[0].Text; {
	case t.functions[name] != nil:
		out = t.function(c, w, f)
	case name == "cd" || name == "pushd":
		return worlds{t.enter(c, w)}, out
	case name == "exit":
		return nil, nil
	case name == "return" && f.returns != nil:
		*f.returns = f.returns.or(out)
		return nil, nil
	case (name == "break" || name == "continue") && f.breaks != nil:
		*f.breaks = f.breaks.or(out)
		return nil, nil
	default:
		out = t.launch(c, redirects, w, f).each(func(w world) world { return afterBuiltin(c, w) })
	}
	return out, out
}

func (t *tracer) record(c Call, w world) {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE"} {
		if c.Program() == "git" && (len(w.variables[name]) > 0 || t.env(name) != "") {
			w = w.lost()
		}
	}
	t.runs = append(t.runs, Run{c, w.dir})
}

func (t *tracer) function(c Call, w world, f frame) worlds {
	name := c[0].Text
	if f.function == name {
		w = w.forget().lost()
		inner := frame{depth: f.depth + 1, tested: true, returns: new(worlds)}
		body := t.functions[name]
		delete(t.functions, name) // this once, with nothing known, covers all deeper calls
		t.statement(body, worlds{w}, inner)
		t.functions[name] = body
		return worlds{w}
	}
	inner := frame{depth: f.depth + 1, tested: f.tested, returns: new(worlds), function: name}
	ok, failed := t.statement(t.functions[name], worlds{w.with(parameters, c[1:].Texts()...)}, inner)
	own := scope{t, w}.lookUp(parameters)
	out := ok.or(failed).or(*inner.returns).each(func(w world) world { return w.with(parameters, own...) })
	// What it has set may have been local.
	return out.or(out.each(func(after world) world { return world{after.dir, w.variables, w.forgetful} }))
}

func (t *tracer) enter(c Call, w world) world {
	operands := slices.DeleteFunc(slices.Clone(c[1:]), func(w Word) bool { return w.Text == "--" || w.Text == "-L" })
	if len(operands) == 0 && c[0].Text == "cd" {
		operands = Call{fieldOf(strings.Join(scope{t, w}.lookUp("HOME"), ""))}
	}
	if len(operands) != 1 || operands[0].IsOption() || operands[0].Text == "-" {
		return w.lost()
	}
	target := operands[0].Text
	if searches := len(w.variables["CDPATH"]) > 0 || t.env("CDPATH") != ""; searches && !filepath.IsAbs(target) && !strings.HasPrefix(target, ".") {
		w = w.lost()
	}
	w.dir = Join(w.dir, target)
	return w
}

// launch follows what a call runs in turn.
func (t *tracer) launch(c Call, redirects []*syntax.Redirect, w world, f frame) (out worlds) {
	input := Call{unknown}
	if f.input != nil && c.Program() == "xargs" {
		input = scope{t, w}.output(f.input)
	}
	calls, texts := c.runs(redirects, input)
	f.depth++
	switch c[0].Text {
	case "trap":
		t.traps = append(t.traps, texts...)
		return worlds{w}
	case "eval", "command", "builtin": // these stay in the shell
		for _, text := range texts {
			out = out.or(t.text(text, worlds{w}, f))
		}
		for _, call := range calls {
			ok, failed := t.call(call, redirects, w, f)
			out = out.or(ok).or(failed)
		}
		if len(calls)+len(texts) > 0 {
			return out
		}
	}
	child := w // which variables it inherits is not followed
	if len(texts) > 0 {
		child = child.forget()
	}
	if c.launchesElsewhere() {
		child = child.lost()
	}
	for _, text := range texts {
		t.text(text, worlds{child}, frame{depth: f.depth})
	}
	for _, call := range calls {
		t.call(call, redirects, child, frame{depth: f.depth, input: f.input})
	}
	return worlds{w}
}

// afterBuiltin returns the world after a call that may change the shell in other ways than cd does.
func afterBuiltin(c Call, w world) world {
	if c[0].Form != Literal && c.Program() == "" {
		return w.forget().lost()
	}
	switch c[0].Text {
	case "source", ".":
		return w.forget().lost()
	case "popd":
		return w.lost()
	case "shift":
		return w.with(parameters, Unknown)
	case "set":
		exits := "off"
		if !slices.ContainsFunc(c, func(w Word) bool { return strings.HasPrefix(w.Text, "+") }) && (c.HasOption("-e") || w.holds(exitsOnError, "on")) {
			exits = "on"
		}
		return w.with(parameters, Unknown).with(exitsOnError, exits)
	case "printf":
		if !c.HasOption("-v") {
			return w
		}
		fallthrough
	case "read", "mapfile", "readarray", "getopts", "unset", "export", "declare", "local":
		for _, arg := range c[1:min(len(c), maxVariables)] {
			name, _, _ := strings.Cut(arg.Text, "=")
			w = w.with(name, Unknown)
		}
	}
	return w
}
