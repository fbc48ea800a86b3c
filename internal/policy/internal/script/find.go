package script

import (
	"path"
	"slices"
	"strings"
)

var findActions = []string{"-exec", "-execdir", "-ok", "-okdir"}

// executedByFind returns the commands of find's -exec and its like, with what it finds in the place of {}.
func executedByFind(c Call) (calls []Call) {
	found := c.Found()
	for rest := c; ; {
		start := slices.IndexFunc(rest, func(w Word) bool { return slices.Contains(findActions, w.Text) })
		if start < 0 {
			return calls
		}
		rest = rest[start+1:]
		end := slices.IndexFunc(rest, func(w Word) bool { return w.Text == ";" || w.Text == "+" })
		if end < 0 {
			end = len(rest)
		}
		calls, rest = append(calls, rest[:end].replacing("{}", found)), rest[end:]
	}
}

// replacing puts the words in the place of a mark, as find and xargs do, also within an argument.
func (c Call) replacing(mark string, words Call) (replaced Call) {
	one := Unknown
	if len(words) == 1 {
		one = words[0].Text
	}
	for i, w := range c {
		switch {
		case w.Text == mark && i > 0:
			replaced = append(replaced, words...)
		case strings.Contains(w.Text, mark) && len(w.Text)+strings.Count(w.Text, mark)*len(one) > maxValue:
			replaced = append(replaced, w, unknown)
		case strings.Contains(w.Text, mark):
			prefix, _, _ := strings.Cut(w.Prefix, mark)
			replaced = append(replaced, Word{Text: strings.ReplaceAll(w.Text, mark, one), Form: Dynamic, Prefix: prefix})
		default:
			replaced = append(replaced, w)
		}
	}
	return replaced
}

// Found returns patterns for the outermost of what a call of find may find.
// It heeds only the tests of names and of emptiness.
func (c Call) Found() (patterns Call) {
	const most = 16
	var starts []string
	tests := c[1:]
	for ; len(tests) > 0 && !startsTests(tests[0]); tests = tests[1:] {
		if !tests[0].IsOption() {
			starts = append(starts, tests[0].Text)
		}
	}
	if len(starts) == 0 {
		starts = []string{"."}
	}
	names := namesPassing(tests.Texts())
	if len(starts)*len(names) > most {
		return Call{unknown}
	}
	for _, start := range starts {
		for _, name := range names {
			text := strings.TrimSuffix(start, "/") + "/" + name
			patterns = append(patterns, Word{Text: text, Form: Dynamic, Prefix: fieldOf(start).Prefix})
		}
	}
	return patterns
}

func startsTests(w Word) bool {
	return w.IsOption() && len(w.Text) > 2 || w.Text == "(" || w.Text == "!"
}

// namesPassing returns a pattern for each of the alternatives that lead to find's first action.
func namesPassing(tests []string) (names []string) {
	name := "*"
	for i := 0; i < len(tests) && tests[i] != "-delete" && !slices.Contains(findActions, tests[i]); i++ {
		switch test, rest := tests[i], tests[i+1:]; {
		case (test == "!" || test == "-not") && len(rest) > 0 && rest[0] == "(":
			i += 1 + slices.Index(rest, ")")
		case test == "!" || test == "-not":
			i++
		case test == "-prune" && len(rest) > 0 && rest[0] == "-o": // all so far is what it leaves out
			names, name, i = nil, "*", i+1
		case test == "-o" || test == "-or":
			names, name = append(names, name), "*"
		case test == "-empty":
			name = Fresh
		case len(rest) > 0 && name == "*" && slices.Contains([]string{"-name", "-iname", "-path", "-ipath"}, test):
			name = path.Base(rest[0])
		}
	}
	return append(names, name)
}
