package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/lazy"
)

// The limits on reading one command.
const (
	maxDepth = 16      // of launchers, functions, and texts that are read again
	maxWork  = 8 << 20 // bytes parsed or expanded, plus words in calls
)

var errTooInvolved = errors.New("it is too long or too deeply nested")

// A budget keeps the reading of a command within the limits, whatever the command.
type budget struct {
	work int
	err  error // errTooInvolved, once it is spent
}

func (b *budget) afford(work, depth int) bool {
	b.work += work
	ok := b.work <= maxWork && depth <= maxDepth
	if !ok {
		b.err = errTooInvolved
	}
	return ok
}

// Calls returns every call that the command's text may make, as it is written, in
// whatever branch, substitution, launcher or text that is evaluated again. What
// cannot be known is a call without a Program. With an error, the list is incomplete.
func Calls(command string) ([]Call, error) {
	var s search
	if err := s.text(command, 0); err != nil {
		return s.found, fmt.Errorf("it cannot be parsed (%w)", err)
	}
	return s.found, s.err
}

type search struct {
	budget
	found []Call
}

// text's error matters only at depth 0: what is evaluated again may be no shell text at all.
func (s *search) text(command string, depth int) error {
	if !s.afford(len(command), depth) {
		return nil
	}
	file, err := parse(command)
	if err != nil {
		for _, text := range despiteMistake(command, err) {
			_ = s.text(text, depth+1)
		}
		s.call(Call{unknown}, nil, depth)
		return err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if expr, ok := node.Cmd.(*syntax.CallExpr); ok {
				s.call(callOf(expr.Args), node.Redirs, depth)
			}
		case *syntax.ParamExp:
			if node.Exp != nil && node.Exp.Op == syntax.OtherParamOps { // ${x@P} runs what x holds
				s.call(Call{unknown}, nil, depth)
			}
		}
		return true
	})
	return nil
}

func (s *search) call(c Call, redirects []*syntax.Redirect, depth int) {
	if len(c) == 0 || !s.afford(len(c), depth) {
		return
	}
	s.found = append(s.found, c)
	calls, texts := c.runs(redirects, Call{unknown})
	for _, call := range calls {
		s.call(call, redirects, depth+1)
	}
	for _, text := range texts {
		_ = s.text(text, depth+1)
	}
}

var continuedComment = lazy.Regexp(`(#.*?)\\+\n`)

// despiteMistake returns what bash may run of a text that does not parse.
func despiteMistake(command string, err error) (texts []string) {
	if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
		texts = append(texts, command[:min(int(mistake.Pos.Offset()), len(command)-1)])
	}
	// The mistake may be the parser's own, which takes the line after such a comment for more of the same.
	if mended := continuedComment().ReplaceAllString(command, "$1\n"); mended != command {
		texts = append(texts, mended)
	}
	return texts
}

// runs returns the calls that this one may make in turn, and the texts that it may
// have a shell evaluate. The input is the words that are piped into it.
func (c Call) runs(redirects []*syntax.Redirect, input Call) (calls []Call, texts []string) {
	switch c.Program() {
	case "eval":
		return nil, []string{strings.Join(c[1:].Texts(), " ")}
	case "alias":
		for _, w := range c[1:] {
			_, value, _ := strings.Cut(w.Text, "=")
			texts = append(texts, value+" "+Unknown)
		}
		return nil, texts
	case "find":
		return executedByFind(c), nil
	}
	calls, texts = c.launches(input)
	if !c.readsCommands() {
		return calls, texts
	}
	for _, redirect := range redirects {
		switch {
		case redirect.Hdoc != nil:
			texts = append(texts, wordOf(redirect.Hdoc).Text)
		case redirect.Op == syntax.WordHdoc:
			texts = append(texts, wordOf(redirect.Word).Text)
		}
	}
	return append(calls, Call{unknown}), texts
}

// readsCommands is true of a shell that takes its commands from its input.
func (c Call) readsCommands() bool {
	if !slices.Contains(shells, c.Program()) && c.Program() != "source" && c.Program() != "." {
		return false
	}
	namesScript := slices.ContainsFunc(c[1:], func(w Word) bool {
		return !w.IsOption() && w.Text != "-" && w.Text != Unknown && !strings.HasPrefix(w.Text, "/dev/")
	})
	return !namesScript || c.HasOption("-s")
}
