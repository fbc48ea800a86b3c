package policy

import (
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

var (
	// printers open no file, whatever their arguments.
	printers = strings.Fields("echo true false : pwd sleep whoami id uname which basename dirname tr seq")
	// readers only read the files that they are given, but for riskyOptions.
	readers = strings.Fields(`ls cat head tail wc grep egrep fgrep rg find sort cut diff cmp stat du nl tree printf test [
		jq uniq tac rev paste comm column fold od base64 realpath readlink md5sum sha1sum sha256sum shasum`)
	// gitReaders are subcommands that change nothing.
	gitReaders = strings.Fields("status diff log show blame grep ls-files rev-parse describe shortlog")
	// gitOffline are subcommands that work within the repository.
	gitOffline = strings.Fields("add commit tag branch checkout switch restore reset stash merge rebase mv rm")
	// fileWriters write only the files that they are given.
	fileWriters = strings.Fields("mkdir rm touch tee")
	// offline programs open no connection and start no program.
	offline = slices.Concat(printers, fileWriters, strings.Fields("cat cp mv ln chmod rmdir date exit deactivate"))
)

// The scripts of sed and awk that only pick lines or fields, or replace text.
var (
	plainSed = lazy.Regexp(`^(((\d+|\$|/[^/\\\[]*/),?){1,2}[pdq]|s/([^/\\\[\n]|\\.|\[[^/\]\\\n]+\])*/([^/\\\n]|\\.)*/[gip\d]*)$`)
	plainAwk = lazy.Regexp(`^(NR ?[<>=]+ ?\d+ ?)?\{ ?print( \$(\d+|NF),?)* ?\}$`)
)

// hasNoUseFor is true of a step that may share a grant because it would do the same without.
func (p plan) hasNoUseFor(step script.Step, need Need) bool {
	name := step.Call[0].Text
	switch {
	case p.onlyReads(step) || p.stages(step):
		return true
	case !p.Sandbox:
		return false
	case need == Network:
		_, reads := filesRead(step.Call)
		return reads || slices.Contains(offline, name) || isGit(step, gitOffline) || step.StartsWith("npm", "init", "-y") && len(step.Call) == 3
	case slices.Contains(fileWriters, name):
		return step.IsLiteral() && !slices.ContainsFunc(step.Call[1:], func(w script.Word) bool {
			return slices.ContainsFunc(step.Dirs, func(dir string) bool { return !p.workspace.MayWrite(dir, w.Text) })
		})
	default:
		step.Writes = false // Steps has seen to where
		return p.onlyReads(step)
	}
}

func isGit(step script.Step, subcommands []string) bool {
	return len(step.Call) > 1 && step.StartsWith("git") && slices.Contains(subcommands, step.Call[1].Text) && !hasRiskyArguments(step.Call, 2)
}

// stages is true of a git add that reads only the workspace. It runs no more than git status does.
func (p plan) stages(step script.Step) bool {
	return !step.Writes && isGit(step, []string{"add"}) && !step.HasOption("-e", "--edit") && p.staysInside(step, step.Call[2:])
}

// isOnlyGit is true if all steps only read, or are Git's own work in one directory.
func (p plan) isOnlyGit() bool {
	return len(p.steps) > 0 && len(p.Carried) == 0 && !slices.ContainsFunc(p.steps, func(step script.Step) bool {
		own := isGit(step, gitOffline) || isGit(step, []string{"fetch", "pull", "push", "worktree"})
		return !slices.Equal(step.Dirs, p.steps[0].Dirs) || len(step.Dirs) > 1 || !own && !p.onlyReads(step)
	})
}

// onlyReads is true of a step that can do no more than read the workspace.
func (p plan) onlyReads(step script.Step) bool {
	files, reads := filesRead(step.Call)
	return reads && !step.Writes && p.staysInside(step, files)
}

// filesRead returns the arguments that may name files, and false if the call may do more than read and print.
func filesRead(call script.Call) (script.Call, bool) {
	operands := call.Operands()
	switch name := call[0].Text; {
	case slices.Contains(printers, name):
		return nil, true
	case name == "git":
		return call[1:], isGit(script.Step{Call: call}, gitReaders)
	case name == "sed" || name == "awk":
		plain := plainSed()
		if name == "awk" {
			plain = plainAwk()
		}
		other := func(w script.Word) bool { return w.IsOption() && !slices.Contains([]string{"-n", "-E", "-r"}, w.Text) }
		ok := len(operands) > 0 && call.IsLiteral() && plain.MatchString(operands[0].Text) && !slices.ContainsFunc(call, other)
		return operands[min(len(operands), 1):], ok
	case name == "uniq" && (len(operands) > 1 || !call.IsLiteral()): // it writes to the second
		return nil, false
	case name == "jq" && slices.ContainsFunc(operands, func(w script.Word) bool { return loadsModule().MatchString(w.Text) }):
		return nil, false
	default:
		return call[1:], slices.Contains(readers, name) && !hasRiskyArguments(call, 1)
	}
}

var loadsModule = lazy.Regexp(`\b(import|include|modulemeta)\b`)

// staysInside is false if an argument may name something that is outside the
// workspace, or hidden. One that names nothing there is taken for a pattern or the like.
func (p plan) staysInside(step script.Step, args script.Call) bool {
	searches := slices.Contains([]string{"git", "rg", "diff"}, step.Call[0].Text) && !step.StartsWith("git", "status") && !step.StartsWith("git", "add") ||
		strings.HasSuffix(step.Call[0].Text, "grep") && step.HasOption("-r", "-R", "-d", "--recursive", "--directories", "--dereference-recursive")
	if (searches || !args.IsLiteral()) && slices.ContainsFunc(p.workspace.Hidden, p.isInWorkspace) {
		return false
	}
	for _, arg := range args {
		path := arg.Prefix
		if i := strings.IndexAny(path, "=/"); arg.IsOption() && i >= 0 {
			path = strings.TrimPrefix(path[i:], "=")
		}
		for _, dir := range step.Dirs {
			mayExist := exists(p.workspace.Join(dir, path)) || arg.Form != script.Literal || strings.HasPrefix(path, "~")
			if mayExist && !p.workspace.Holds(dir, path) || arg.Form != script.Literal && strings.Contains(arg.Text, "..") {
				return false
			}
		}
	}
	return true
}

func (p plan) isInWorkspace(path string) bool {
	return paths.InsideAny(path, p.workspace.Folders) && exists(path)
}
