package script

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/shell"
)

// A scope expands words as the shell would in one world. It leaves patterns as they are.
type scope struct {
	*tracer
	world
}

// words returns the arguments. It reports false if the shell would exit instead, as at ${UNSET:?}.
func (s scope) words(sources []*syntax.Word) (call Call, ok bool) {
	for _, source := range sources {
		written := wordOf(source)
		if written.Form != Dynamic && !strings.HasPrefix(written.Text, "~") || !shell.CanExpand(source) {
			call = append(call, written)
			continue
		}
		before := len(call)
		for field, err := range expand.FieldsSeq(s.config(), source) {
			if _, exits := errors.AsType[expand.UnsetParameterError](err); exits {
				return nil, false
			}
			if err != nil || !s.afford(len(field)+wordWork, 0) {
				call = append(call[:before], written)
				break
			}
			call = append(call, fieldOf(field))
		}
		if len(call) == 0 && source == sources[0] { // a program is meant, if only in another environment
			call = Call{written}
		}
	}
	return call, true
}

// value returns what an assignment stores.
func (s scope) value(assign *syntax.Assign) []string {
	switch {
	case assign.Append || assign.Index != nil:
	case assign.Array != nil:
		var sources []*syntax.Word
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				sources = append(sources, element.Value)
			}
		}
		elements, _ := s.words(sources)
		return elements.Texts()
	case assign.Value == nil:
		return []string{""}
	case shell.CanExpand(assign.Value):
		if text, err := expand.Literal(s.config(), assign.Value); err == nil {
			return []string{text}
		}
	}
	return []string{Unknown}
}

// fieldOf is wordOf for the result of an expansion.
func fieldOf(text string) Word {
	prefix, _, dynamic := strings.Cut(text, "${")
	w := Word{Text: text, Prefix: prefix}
	if i := strings.IndexAny(prefix, "*?["); i >= 0 {
		w.Form, w.Prefix = Glob, prefix[:i]
	}
	if dynamic {
		w.Form = Dynamic
	}
	return w
}

func (s scope) config() *expand.Config {
	return &expand.Config{Env: s, CmdSubst: func(out io.Writer, subst *syntax.CmdSubst) error {
		output := Call{unknown}
		if len(subst.Stmts) == 1 {
			output = s.output(subst.Stmts[0])
		}
		_, err := io.WriteString(out, strings.Join(output.Texts(), "\n"))
		return err
	}}
}

// revisionPrinters are the subcommands of Git that name a commit or a branch.
var revisionPrinters = strings.Fields("rev-parse rev-list merge-base describe symbolic-ref branch tag log")

// output returns the words that a statement prints, as far as they are known.
func (s scope) output(stmt *syntax.Stmt) Call {
	var call Call
	if expr, ok := stmt.Cmd.(*syntax.CallExpr); ok && s.afford(wordWork, 0) {
		call, _ = s.words(expr.Args)
	}
	if len(call) == 0 || s.functions[call[0].Text] != nil {
		return Call{unknown}
	}
	namesPaths := func(w Word) bool { return strings.HasPrefix(w.Text, "--show-") && w.Text != "--show-current" }
	switch name := call.Program(); {
	case name == "pwd":
		return Call{fieldOf(s.dir)}
	case name == "mktemp":
		return Call{fieldOf("/" + Fresh)}
	case name == "date" || name == "uname" || name == "whoami":
		return Call{fieldOf(Fresh)}
	case name == "echo" && len(call) > 1:
		return call[1:]
	case name == "find":
		return call.Found()
	case name == "ls" && len(call) > 2 && call[1].Text == "-d":
		return call[2:]
	case listsAll(call):
		return Call{fieldOf("*")}
	case name == "git" && len(call) > 1 && slices.Contains(revisionPrinters, call[1].Text):
		if !slices.ContainsFunc(call, namesPaths) && !call.HasOption("--git-dir", "--git-common-dir", "--absolute-git-dir", "--name-only") {
			return Call{fieldOf(Fresh)}
		}
	}
	return Call{unknown}
}

// listsAll is true of ls and git ls-files without a path or a pattern.
func listsAll(c Call) bool {
	words := slices.DeleteFunc(slices.Clone(c), Word.IsOption).Texts()
	return slices.Equal(words, []string{"ls"}) || slices.Equal(words, []string{"git", "ls-files"})
}

// Get returns a variable, for the library.
func (s scope) Get(name string) expand.Variable {
	values := s.lookUp(name)
	if !s.afford(len(strings.Join(values, "")), 0) {
		values = []string{Unknown}
	}
	switch {
	case name == parameters || name == "*" || len(values) > 1:
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, values...)}
	case len(values) == 0:
		return expand.Variable{}
	default:
		return expand.Variable{Set: true, Kind: expand.String, Str: values[0]}
	}
}

// Each is for expansions that shell.CanExpand leaves out.
func (scope) Each(func(string, expand.Variable) bool) {}

func (s scope) lookUp(name string) []string {
	values, set := s.variables[name]
	position, err := strconv.Atoi(name)
	switch {
	case name == "IFS":
		return nil
	case name == "PWD":
		return []string{s.dir}
	case name == "$" || name == "RANDOM":
		return []string{Fresh}
	case set:
		return values
	case name == "*":
		return s.lookUp(parameters)
	case err == nil && position > 0:
		if values = s.lookUp(parameters); !slices.Contains(values, Unknown) {
			return values[min(position-1, len(values)):min(position, len(values))]
		}
	case s.forgetful || !syntax.ValidName(name) || setByBash(name):
	case s.env(name) == "":
		return nil
	default:
		return []string{s.env(name)}
	}
	return []string{Unknown}
}

func setByBash(name string) bool {
	return strings.HasPrefix(name, "BASH") || slices.Contains([]string{"_", "OLDPWD", "REPLY", "OPTARG", "DIRSTACK"}, name)
}
