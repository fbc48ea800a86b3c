package script

import (
	"path"
	"slices"
	"strings"
)

// Certainty is how sure it is that a call matches.
type Certainty int

// Maybe means that it depends on a word that is not literal.
const (
	No Certainty = iota
	Maybe
	Yes
)

// Match tells whether the call does what the words of a rule name, however it
// is spelled. The program may have any folder. The rule's options may stand
// anywhere, and other options, with their values, between its other words.
func (c Call) Match(words ...string) Certainty {
	if c.Program() == "" {
		return Maybe
	}
	if c.Program() != strings.ToLower(path.Base(words[0])) {
		return No
	}
	certainty := Yes
	var operands []string
	for _, word := range words[1:] {
		switch {
		case len(word) < 2 || word[0] != '-':
			operands = append(operands, word)
		case c.HasOption(word) || c.hasSynonym(word, words):
		case slices.ContainsFunc(c[1:], mayBeOption):
			certainty = Maybe
		default:
			return No
		}
	}
	return min(certainty, c.matchOperands(operands))
}

// Does is true if the arguments surely match any of the subcommands, such as "reset --hard".
func (c Call) Does(subcommands ...string) bool {
	return slices.ContainsFunc(subcommands, func(words string) bool {
		return c.Match(append([]string{c[0].Text}, strings.Fields(words)...)...) == Yes
	})
}

func mayBeOption(w Word) bool {
	return w.Form != Literal && (w.Prefix == "" || w.Prefix[0] == '-')
}

// matchOperands follows every reading at once, since the word after an option
// may or may not be its value.
func (c Call) matchOperands(operands []string) Certainty {
	certainty := No
	matched := make([]bool, len(operands)+1) // matched[n]: some reading has found the first n
	matched[0] = true
	for i := 1; i < len(c) && !matched[len(operands)]; i++ {
		w := c[i]
		skippable := w.IsOption() || c[i-1].mayTakeValue()
		for n := len(operands) - 1; n >= 0; n-- {
			switch {
			case !matched[n]:
			case w.Form == Literal:
				matched[n+1] = matched[n+1] || path.Clean(w.Text) == path.Clean(operands[n])
			case strings.HasPrefix(operands[n], w.Prefix) || mayBeOption(w):
				certainty = Maybe
			}
			matched[n] = matched[n] && skippable
		}
	}
	if matched[len(operands)] {
		return Yes
	}
	return certainty
}

func (w Word) mayTakeValue() bool {
	return w.IsOption() && w.Text != "--" && !strings.Contains(w.Text, "=")
}

// HasOption is true if the arguments hold any of the options: a long one also
// abbreviated or with a value, and short ones also grouped in another way.
func (c Call) HasOption(options ...string) bool {
	const longestGroup = 3 // more letters after one dash are a name, as in find's -delete
	var letters strings.Builder
	for _, w := range c[1:] {
		name, _, _ := strings.Cut(w.Prefix, "=")
		for _, option := range options {
			abbreviated := len(name) > 2 && strings.HasPrefix(name, "--") && strings.HasPrefix(option, name)
			if option == w.Prefix || option == name || abbreviated {
				return true
			}
		}
		if strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--") {
			letters.WriteString(name[1:])
		}
	}
	return slices.ContainsFunc(options, func(option string) bool {
		group := option[1:]
		return len(group) <= longestGroup && group[0] != '-' && strings.Trim(group, letters.String()) == ""
	})
}
