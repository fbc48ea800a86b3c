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
		var call Call
		for rest = rest[start+1:]; len(rest) > 0 && rest[0].Text != ";" && rest[0].Text != "+"; rest = rest[1:] {
			if rest[0].Text == "{}" && len(call) > 0 {
				call = append(call, found...)
			} else {
				call = append(call, rest[0])
			}
		}
		calls = append(calls, call)
	}
}

// Found returns patterns for the outermost of what a call of find may find.
// It heeds only the tests of names and of emptiness.
func (c Call) Found() (patterns Call) {
	const most = 16
	var starts, names []string
	inTests := false
	for i := 1; i < len(c) && !slices.Contains(findActions, c[i].Text); i++ {
		w, previous := c[i], c[i-1]
		inTests = inTests || w.IsOption() && len(w.Text) > 2 || w.Text == "(" || w.Text == "!"
		switch {
		case !inTests && !w.IsOption():
			starts = append(starts, w.Text)
		case previous.Text == "!" || previous.Text == "-not":
		case w.Text == "-empty":
			names = append(names, Fresh)
		case i+1 < len(c) && slices.Contains([]string{"-name", "-iname", "-path", "-ipath"}, w.Text):
			if i+2 < len(c) && c[i+2].Text == "-prune" && slices.Contains(c[i+2:min(i+4, len(c))].Texts(), "-o") {
				continue // it names what is left out
			}
			names = append(names, path.Base(c[i+1].Text))
		}
	}
	if max(len(starts), 1)*max(len(names), 1) > most {
		return Call{unknown}
	}
	for _, start := range orElse(starts, ".") {
		for _, name := range orElse(names, "*") {
			text := strings.TrimSuffix(start, "/") + "/" + name
			patterns = append(patterns, Word{Text: text, Form: Dynamic, Prefix: fieldOf(start).Prefix})
		}
	}
	return patterns
}

func orElse(list []string, otherwise string) []string {
	if len(list) == 0 {
		return []string{otherwise}
	}
	return list
}
