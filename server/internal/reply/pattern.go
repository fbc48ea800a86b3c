package reply

import (
	"regexp"
	"regexp/syntax"

	"github.com/chipd/chipd/internal/rpc"
)

const (
	maxPattern = 64 << 10
	// maxSteps bounds a pattern with its repeats written out, which is what it
	// costs to compile and to try. Any plain text of maxPattern is within it.
	maxSteps = 70_000
)

// Pattern compiles the named param. The empty expression gives nil.
func Pattern(name, expression string) (*regexp.Regexp, error) {
	if expression == "" {
		return nil, nil
	}
	if len(expression) > maxPattern {
		return nil, rpc.Invalid("%s must have at most %d bytes, not %d", name, maxPattern, len(expression))
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, rpc.Invalid("%s is not a regular expression in RE2 syntax: %.200q: %.200s", name, expression, err)
	}
	if steps(tree) > maxSteps {
		return nil, rpc.Invalid("%s is too large once its repeats are written out: %.200q", name, expression)
	}
	return regexp.Compile(expression)
}

// steps is about the size of the compiled pattern. The parser has refused any
// that could overflow it.
func steps(tree *syntax.Regexp) int {
	n := 1
	switch tree.Op {
	case syntax.OpLiteral:
		n = len(tree.Rune)
	case syntax.OpCharClass:
		n += len(tree.Rune) / 16
	}
	for _, part := range tree.Sub {
		n += steps(part)
	}
	if tree.Op == syntax.OpRepeat {
		n *= max(tree.Min, tree.Max, 1)
	}
	return n
}
