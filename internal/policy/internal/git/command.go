// Package git tells what a call of Git would destroy, and what it would write that
// the sandbox protects. Where that depends on the repository, it asks Git, in ways that
// run no program that the repository's config or hooks name.
package git

import (
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// A Command is a call of Git, with its arguments read as Git reads them.
type Command struct {
	Guessed bool // the program is not known, and may be another

	dir      string // as a script.Run has it
	name     string // the subcommand
	options  []option
	operands script.Call // before any --
	paths    script.Call // after it
}

type option struct{ name, value string }

// valued has the options that take a value, by subcommand; "" is for those before it.
var valued = map[string]string{
	"":            "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
	"branch":      "-u --set-upstream-to --format --sort --points-at",
	"checkout":    "-b -B --orphan --conflict --pathspec-from-file",
	"cherry-pick": "-m -X --mainline --strategy --strategy-option",
	"clean":       "-e --exclude",
	"clone":       "-b -c -j -o -u --branch --config --depth --filter --jobs --origin --reference --separate-git-dir --shallow-since --template",
	"fetch":       "-j -o --depth --deepen --jobs --filter --shallow-since",
	"merge":       "-m -F -s -X --message --file --strategy --strategy-option",
	"pull":        "-j -o -s -X --depth --deepen --jobs --strategy --strategy-option",
	"push":        "-o --push-option --repo --receive-pack --exec",
	"rebase":      "-s -X -x --onto --exec --strategy --strategy-option",
	"restore":     "-s --source --conflict --pathspec-from-file",
	"revert":      "-m -X --mainline --strategy --strategy-option",
	"stash":       "-m --message --pathspec-from-file",
	"submodule":   "-b --branch --name --depth --jobs --reference",
	"switch":      "-c -C --create --force-create --orphan --conflict",
	"worktree":    "-b -B --reason --expire",
}

// Parse reports false of a run that is not Git's. A program that is not known may be Git.
func Parse(run script.Run) (Command, bool) {
	name, dashed := strings.CutPrefix(run.Program(), "git-")
	if !dashed && name != "git" && name != "" {
		return Command{}, false
	}
	c, args := Command{Guessed: run.Program() == "", dir: run.Dir}, run.Call[1:]
	if !dashed {
		for len(args) > 0 && isOption(args[0]) {
			args = c.readOption(args)
		}
		if len(args) == 0 {
			return Command{}, false
		}
		name, args = args[0].Text, args[1:]
	}
	for _, o := range c.options {
		switch o.name {
		case "-C":
			c.dir = script.Join(c.dir, o.value)
		case "--git-dir", "--work-tree":
			c.dir = script.Unknown
		}
	}
	c.name, c.options = name, nil
	for len(args) > 0 {
		switch {
		case args[0].Text == "--":
			c.paths, args = args[1:], nil
		case isOption(args[0]):
			args = c.readOption(args)
		default:
			c.operands, args = append(c.operands, args[0]), args[1:]
		}
	}
	return c, true
}

func isOption(w script.Word) bool { return len(w.Text) > 1 && w.Text[0] == '-' }

// readOption returns the arguments after the first, and after its value.
func (c *Command) readOption(args script.Call) script.Call {
	text, rest := args[0].Text, args[1:]
	takesValue := func(name string) bool {
		return slices.ContainsFunc(strings.Fields(valued[c.name]), func(known string) bool { return spells(name, known) })
	}
	var last option
	var hasValue bool
	if strings.HasPrefix(text, "--") {
		last.name, last.value, hasValue = strings.Cut(text, "=")
	} else {
		for ; len(text) > 2 && !takesValue(text[:2]); text = "-" + text[2:min(len(text), 32)] {
			c.options = append(c.options, option{name: text[:2]})
		}
		last, hasValue = option{text[:2], text[2:]}, len(text) > 2
	}
	if !hasValue && takesValue(last.name) && len(rest) > 0 {
		last.value, rest = rest[0].Text, rest[1:]
	}
	c.options = append(c.options, last)
	return rest
}

// spells is true if what was given is the option, or short for it. --force is a whole name wherever it occurs.
func spells(given, option string) bool {
	return given == option || len(given) > 2 && given != "--force" && strings.HasPrefix(option, given)
}

// value returns that of the last of the options, and whether one is given and not taken back.
func (c Command) value(names ...string) (value string, given bool) {
	for _, o := range c.options {
		for _, name := range names {
			if spells(o.name, name) {
				value, given = o.value, true
			} else if negated, ok := strings.CutPrefix(o.name, "--no-"); ok && spells("--"+negated, name) {
				value, given = "", false
			}
		}
	}
	return value, given
}

func (c Command) has(names ...string) bool {
	_, given := c.value(names...)
	return given
}

func (c Command) forced() bool { return c.has("-f", "--force") }

// operand returns "" for one that is missing.
func (c Command) operand(i int) string {
	if i >= len(c.operands) {
		return ""
	}
	return c.operands[i].Text
}

// is is true of any of the subcommands, each of which may name its first operand, as "stash drop" does.
func (c Command) is(subcommands ...string) bool {
	return slices.Contains(subcommands, c.name) || slices.Contains(subcommands, c.name+" "+c.operand(0))
}

// newBranch returns the branch that the command makes or resets, and where that starts.
func (c Command) newBranch() (name, start string) {
	switch {
	case c.is("checkout"):
		name, _ = c.value("-b", "-B", "--orphan")
		start = c.operand(0)
	case c.is("switch"):
		name, _ = c.value("-c", "-C", "--create", "--force-create")
		start = c.operand(0)
	case c.is("worktree add"):
		name, _ = c.value("-b", "-B")
		start = c.operand(2)
	case c.is("branch") && !slices.ContainsFunc(c.options, func(o option) bool { return !slices.Contains(makingBranch, o.name) }):
		name, start = c.operand(0), c.operand(1)
	}
	if start == "" {
		start = "HEAD"
	}
	return name, start
}

var makingBranch = strings.Fields("-f --force -t --track --no-track -q --quiet")

func isKnown(text string) bool { return !strings.Contains(text, "${") }
