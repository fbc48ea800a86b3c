package shell

import (
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Value returns what a word comes to as an assignment's value, in an environment of "NAME=value"
// entries. It reports false if the word needs another variable, or if only running it would tell.
func Value(word *syntax.Word, env []string) (value string, known bool) {
	if word == nil || !CanExpand(word) {
		return "", false
	}
	value, err := expand.Literal(&expand.Config{Env: expand.ListEnviron(env...), NoUnset: true}, word)
	return value, err == nil
}

// CanExpand reports whether package expand may be given the word. It is false of one whose
// expansion could compute, multiply its text or start a process, but for a command substitution.
func CanExpand(source *syntax.Word) bool {
	can := true
	syntax.Walk(source, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return false
		case *syntax.ArithmExp, *syntax.ProcSubst, *syntax.ExtGlob:
			can = false
		case *syntax.ParamExp:
			index, isWord := node.Index.(*syntax.Word)
			plainIndex := node.Index == nil || isWord && slices.Contains([]string{"@", "*", "0"}, index.Lit())
			plainOperator := node.Exp == nil || node.Exp.Op != syntax.OtherParamOps
			can = can && node.Param != nil && !node.Excl && node.Slice == nil && node.Repl == nil && plainIndex && plainOperator
		}
		return can
	})
	return can
}
