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
			can = can && node.Param != nil && !node.Excl && node.Slice == nil && node.Repl == nil && plainIndex && isPlain(node.Exp)
		}
		return can
	})
	return can
}

// isPlain is true of no operator, of one that gives a default, and of one whose pattern is written
// out. The library panics at a pattern that is not UTF-8, which a variable or a $'...' may be.
func isPlain(e *syntax.Expansion) bool {
	return e == nil || e.Op <= syntax.AssignUnsetOrNull || e.Op != syntax.OtherParamOps && (e.Word == nil || e.Word.Lit() != "")
}
