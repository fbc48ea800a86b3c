package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

var (
	// printers open no file, whatever their arguments.
	printers = strings.Fields("echo true false pwd sleep whoami uname which basename dirname tr seq")
	// readers only read the files that they are given, but for riskyOptions.
	readers = strings.Fields("ls cat head tail wc grep rg find sort cut diff stat du nl tree printf test [")
	// gitReaders are subcommands that change nothing.
	gitReaders = strings.Fields("status diff log show blame grep ls-files rev-parse describe shortlog")
	// fileCommands open no connection and start no program.
	fileCommands = strings.Fields("mkdir rm cp mv touch tee")
)

// onlyReads is true of a step that can do no more than read the workspace.
func (p Policy) onlyReads(step script.Step) bool {
	name, named := step.Call[0].Text, 1
	switch {
	case step.Writes:
		return false
	case slices.Contains(printers, name):
		return true
	case name == "git" && len(step.Call) > 1 && slices.Contains(gitReaders, step.Call[1].Text):
		named = 2
	case !slices.Contains(readers, name):
		return false
	}
	return !hasRiskyArguments(step.Call, named) && !p.readsOutside(step)
}

// readsOutside is true if an argument may name something outside the
// workspace. One that names nothing there is taken for a pattern or the like.
func (p Policy) readsOutside(step script.Step) bool {
	w := p.workspace()
	for _, arg := range step.Call[1:] {
		path := arg.Prefix
		if i := strings.IndexAny(path, "=/"); arg.IsOption() && i >= 0 {
			path = strings.TrimPrefix(path[i:], "=")
		}
		for _, dir := range step.Dirs {
			mayExist := exists(w.Join(dir, path)) || arg.Form != script.Literal || strings.HasPrefix(path, "~")
			if mayExist && !w.Holds(dir, path) || arg.Form != script.Literal && strings.Contains(arg.Text, "..") {
				return true
			}
		}
	}
	return false
}

func staysOffline(step script.Step) bool {
	name := step.Call[0].Text
	return slices.Contains(fileCommands, name) || slices.Contains(printers, name) || name == "cat" || step.StartsWith("npm", "init", "-y") && len(step.Call) == 3
}

const (
	losesWork    = "It can destroy uncommitted work"
	losesHistory = "It can destroy Git history"
)

// destroys gives the reason of the first built-in rule that asks, or "".
func (p Policy) destroys(calls []script.Sighting) string {
	for _, c := range calls {
		if c.Program() == "" { // as in $GIT reset --hard
			c.Call = slices.Concat(script.Call{{Text: "git"}}, c.Call[1:])
		}
		switch {
		case c.Program() == "rm" && p.removesProject(c):
			return "It deletes the workspace or its Git history"
		case c.Program() != "git":
		case p.discardsWork(c):
			return losesWork
		case discardsHistory(c.Call):
			return losesHistory
		}
	}
	return ""
}

func (p Policy) discardsWork(c script.Sighting) bool {
	force := c.HasOption("-f", "--force")
	switch {
	case c.Does("clean"):
		return !c.HasOption("-n", "--dry-run")
	case c.Does("restore"):
		return c.HasOption("-W", "--worktree") || !c.HasOption("-S", "--staged")
	case c.Does("checkout"):
		return force || !c.HasOption("-b", "-B", "--orphan") && p.checksOutFiles(c)
	case c.Does("switch"):
		return force || c.HasOption("--discard-changes")
	case c.Does("rm", "checkout-index", "worktree remove", "submodule deinit"):
		return force && !c.HasOption("--cached")
	default:
		return c.Does("reset --hard", "read-tree --reset -u", "stash drop", "stash clear")
	}
}

// checksOutFiles tells "git checkout PATH" from a change of branch.
func (p Policy) checksOutFiles(c script.Sighting) bool {
	args := c.Call[slices.Index(c.Texts(), "checkout")+1:]
	operands := slices.DeleteFunc(slices.Clone(args), func(w script.Word) bool { return w.IsOption() && w.Text != "--" })
	return len(operands) > 1 || slices.ContainsFunc(operands, func(w script.Word) bool {
		return exists(p.workspace().Join(c.Dir, w.Text)) || strings.ContainsAny(w.Text, "*:")
	})
}

func discardsHistory(c script.Call) bool {
	switch {
	case c.Does("push"):
		forcesRef := slices.ContainsFunc(c, func(w script.Word) bool { return strings.IndexAny(w.Text, "+:") == 0 })
		return forcesRef || c.HasOption("-f", "-d", "--force", "--force-with-lease", "--delete", "--mirror", "--prune")
	case c.Does("branch"):
		return c.HasOption("-D") || c.HasOption("-d", "--delete") && c.HasOption("-f", "--force")
	default:
		return c.Does("reflog expire", "reflog delete", "gc --prune", "prune", "update-ref -d", "filter-branch", "filter-repo")
	}
}

// removesProject is true of a recursive rm of a .git folder, the workspace,
// all that is in it, or a folder above it.
func (p Policy) removesProject(c script.Sighting) bool {
	variables := strings.NewReplacer("${HOME}", "~", "${PWD}", ".")
	return c.HasOption("-r", "-R", "--recursive") && slices.ContainsFunc(c.Call[1:], func(w script.Word) bool {
		path := filepath.Clean(variables.Replace(w.Text))
		name := filepath.Base(path)
		if name == "*" || name == ".*" {
			path = filepath.Dir(path)
		}
		if filepath.Base(path) == ".git" {
			return true
		}
		if c.Dir == "" && !filepath.IsAbs(path) && path[0] != '~' {
			return false
		}
		return paths.Inside(paths.Resolve(p.Workspace), paths.Resolve(p.workspace().Join(c.Dir, path)))
	})
}
