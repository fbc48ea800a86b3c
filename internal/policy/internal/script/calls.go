package script

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits on reading one command.
const (
	maxDepth = 16      // of launchers, and of texts that are read again
	maxWork  = 8 << 20 // bytes parsed, plus words in calls
)

var errTooInvolved = errors.New("it is too long or too deeply nested")

// A Sighting is a call that a command may make.
type Sighting struct {
	Call
	Dir string // a guess from the cd commands before it; "" if there is none
}

// Calls returns every call that the command's text may make, in whatever
// branch, substitution, launcher or text that is evaluated again. What cannot
// be known is a call without a Program. With an error, the list is incomplete.
func Calls(command, dir string) ([]Sighting, error) {
	s := search{dir: dir}
	if err := s.text(command, 0); err != nil {
		return s.found, err
	}
	if s.exhausted {
		return s.found, errTooInvolved
	}
	return s.found, nil
}

type search struct {
	dir       string
	found     []Sighting
	work      int
	exhausted bool
}

func (s *search) afford(work, depth int) bool {
	s.work += work
	ok := s.work <= maxWork && depth <= maxDepth
	s.exhausted = s.exhausted || !ok
	return ok
}

func (s *search) text(command string, depth int) error {
	if !s.afford(len(command), depth) {
		return nil
	}
	file, err := parse(command)
	if err != nil {
		s.beforeMistake(command, err, depth)
		return err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, depth)
		case *syntax.ParamExp:
			if node.Exp != nil && node.Exp.Op == syntax.OtherParamOps { // ${x@P} runs what x holds
				s.call(Call{unknown}, depth)
			}
		}
		return true
	})
	return nil
}

var continuedComment = regexp.MustCompile(`(#.*?)\\+\n`)

// beforeMistake reads what parses of a text that does not, since bash runs that much.
func (s *search) beforeMistake(command string, err error, depth int) {
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		s.again(command[:min(int(mistake.Pos.Offset()), len(command)-1)], depth)
	}
	// The mistake may be the parser's own, which takes the line after such a comment for more of the same.
	if mended := continuedComment.ReplaceAllString(command, "$1\n"); mended != command {
		s.again(mended, depth)
	}
	s.call(Call{unknown}, depth)
}

func (s *search) statement(stmt *syntax.Stmt, depth int) {
	expr, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	first := len(s.found)
	s.call(callOf(expr.Args), depth)
	if !slices.ContainsFunc(s.found[first:], func(seen Sighting) bool { return seen.readsCommands() }) {
		return
	}
	s.call(Call{unknown}, depth)
	for _, redirect := range stmt.Redirs {
		switch {
		case redirect.Hdoc != nil:
			s.again(wordOf(redirect.Hdoc).Text, depth)
		case redirect.Op == syntax.WordHdoc:
			s.again(wordOf(redirect.Word).Text, depth)
		}
	}
}

// readsCommands is true of a shell that takes its commands from its input.
func (c Call) readsCommands() bool {
	isShell := slices.Contains(shells, c.Program()) || c.Program() == "source" || c.Program() == "."
	namesScript := slices.ContainsFunc(c[1:], func(w Word) bool {
		return !w.IsOption() && w.Text != "-" && w.Text != unknown.Text && !strings.HasPrefix(w.Text, "/dev/")
	})
	return isShell && (!namesScript || c.HasOption("-s"))
}

// again reads text that is evaluated once more. It may be no shell text at
// all, so a mistake in it is no error.
func (s *search) again(text string, depth int) {
	dir := s.dir
	_ = s.text(text, depth+1)
	s.dir = dir
}

func (s *search) call(c Call, depth int) {
	if len(c) == 0 || !s.afford(len(c), depth) {
		return
	}
	s.found = append(s.found, Sighting{c, s.dir})
	switch c.Program() {
	case "cd", "pushd":
		s.enter(c[len(c)-1], len(c) > 1)
	case "eval":
		s.again(strings.Join(c[1:].Texts(), " "), depth)
	case "alias":
		for _, w := range c[1:] {
			_, value, _ := strings.Cut(w.Text, "=")
			s.again(value+" "+unknown.Text, depth)
		}
	case "find":
		for _, executed := range executedByFind(c) {
			s.call(executed, depth+1)
		}
	default:
		s.launched(c, depth)
	}
}

func (s *search) enter(target Word, given bool) {
	switch {
	case !given || target.Form != Literal || target.Text == "-" || strings.HasPrefix(target.Text, "~"):
		s.dir = ""
	case filepath.IsAbs(target.Text):
		s.dir = filepath.Clean(target.Text)
	case s.dir != "":
		s.dir = filepath.Join(s.dir, target.Text)
	}
}

func (s *search) launched(c Call, depth int) {
	l, start, ok := c.launcher()
	if !ok {
		return
	}
	if c.Program() == "xargs" && len(l.launched(c, start)) > 0 { // without a program it only prints
		c = append(slices.Clone(c), unknown)
	}
	for _, reading := range l.launched(c, start) {
		if l.shellText && strings.ContainsAny(reading[0].Text, " \t\n;&|()<>`$'\"\\={*?[") {
			s.again(reading[0].Text, depth)
		} else {
			s.call(reading, depth+1)
		}
	}
}
