package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// Sandbox is what a command may write without a grant.
type Sandbox interface {
	// Refuses is true of a path that it may not make, change or remove.
	Refuses(path string) bool
	// Settings returns the protected paths, which need not exist.
	Settings() []string
}

// Needs is what Git must have so as not to stop half way.
type Needs struct {
	Network bool
	Write   []string // absolute paths that the sandbox refuses; a folder to make ends in a slash
	// Passwords are further such paths, of use only if what it fetches is private.
	Passwords []string
	// Upstreams is the config in which Git would only note what branches follow, if it
	// would run no hook meanwhile, and otherwise "".
	Upstreams string
}

// A survey gathers the needs of the calls of one command, in their order.
type survey struct {
	Needs
	sandbox Sandbox
	fetched bool              // an earlier call may have moved the remotes' branches
	hooked  bool              // a call may run hooks that a command can have written
	commits bool              // a call may make a commit, and so run the hooks for that
	added   []Command         // the earlier calls of add
	saved   bool              // an earlier call has committed what is now only edited
	made    map[string]string // where the branches start that earlier calls make
}

// A checkout is a repository with the folders that Git has found for it.
type checkout struct {
	repository
	top, common, hooks string
}

// Needs works out what the commands need if they run in this order. It starts Git only for those that may have any.
func (in *Inspector) Needs(commands []Command, sandbox Sandbox) Needs {
	s := survey{sandbox: sandbox, made: map[string]string{}}
	s.commits = slices.ContainsFunc(commands, func(c Command) bool {
		return !c.is("branch", "checkout", "switch", "push", "fetch", "worktree", "status", "log", "diff")
	})
	for _, c := range commands {
		if in.Exhausted() {
			break
		}
		if c.connects() {
			s.remotes(c, in.repositoryOf(c))
		}
		if c.mayWriteProtected() {
			if at, ok := in.repositoryOf(c).locate(); ok {
				s.files(c, at)
				s.config(c, at)
				s.worktrees(c, at)
			}
		}
		s.fetched = s.fetched || c.is("fetch", "pull", "remote update")
		s.saved = s.saved || c.is("commit")
		if c.is("add") && len(s.added) < maxQuestions {
			s.added = append(s.added, c)
		}
		if branch, start := c.newBranch(); branch != "" {
			s.made[branch] = cmp.Or(s.made[start], start)
		}
	}
	if s.hooked {
		s.Upstreams = ""
	}
	s.Write = slices.DeleteFunc(s.Write, func(path string) bool { return !sandbox.Refuses(path) })
	return s.Needs
}

func (c Command) mayWriteProtected() bool {
	_, start := c.newBranch()
	return c.changesFiles() || start != "HEAD" || c.editsBranches() || c.editsRemotes() ||
		c.is("push", "fetch", "worktree add", "worktree remove", "worktree move")
}

func (r repository) locate() (checkout, bool) {
	lines := strings.Split(r.line("rev-parse", "--show-toplevel", "--git-common-dir", "--git-path", "hooks"), "\n")
	if len(lines) != 3 {
		return checkout{}, false
	}
	return checkout{r, r.path(lines[0]), r.path(lines[1]), r.path(lines[2])}, true
}

// path returns where a path leads that Git is given or prints.
func (r repository) path(path string) string {
	if !filepath.IsAbs(path) {
		path = r.dir + "/" + path
	}
	return paths.Canonical(path)
}

func (c Command) editsBranches() bool {
	return c.is("branch") && c.has("-u", "--set-upstream-to", "--unset-upstream", "-m", "-M", "--move", "-c", "-C", "--copy", "-d", "-D", "--delete")
}

// editsRemotes is true of what changes other things before it comes to the config.
func (c Command) editsRemotes() bool {
	return c.is("remote remove", "remote rm", "submodule add", "submodule init", "submodule update", "submodule deinit", "submodule sync")
}

func (s *survey) config(c Command, at checkout) {
	config := filepath.Join(at.common, "config")
	switch {
	case c.editsRemotes():
		for _, path := range s.sandbox.Settings() {
			ofModule := c.is("submodule") && paths.Inside(path, filepath.Join(at.common, "modules")) && filepath.Base(path) == "config"
			if ofModule || path == config && (!c.is("submodule update") || c.has("--init")) {
				s.Write = append(s.Write, path)
			}
		}
	case s.sandbox.Refuses(filepath.Join(at.common, "refs")) && !paths.Inside(paths.Canonical(at.Workspace), at.top):
		// It is another project's, where Git fails before it has changed anything.
	case s.notesUpstream(c, at):
		if !c.is("branch") || !c.has("-d", "-D", "--delete") { // which would only leave stale lines
			s.Write = append(s.Write, config)
		}
		if s.sandbox.Refuses(config) && paths.Resolve(config) == config {
			s.Upstreams = config
		}
		s.hooked = s.hooked || c.is("pull", "fetch") || !s.runsNoHook(at)
	}
}

func (s *survey) notesUpstream(c Command, at checkout) bool {
	branch, start := c.newBranch()
	switch {
	case c.is("push"):
		return c.has("-u", "--set-upstream") ||
			at.line("config", "--bool", "push.autoSetupRemote") == "true" && at.commit("@{upstream}") == ""
	case c.is("pull", "fetch"):
		return c.has("--set-upstream")
	case c.editsBranches():
		return true
	case !c.is("checkout", "switch", "branch", "worktree add") || start == "HEAD" || c.has("--no-track", "--detach") || len(c.paths) > 0:
		return false
	case c.has("-t", "--track"):
		return true
	case s.made[start] != "" || !isRevision(start):
		return false
	case at.commit(start) == "":
		return s.fetched || at.remoteBranch(start) != ""
	default:
		return branch != "" && strings.HasPrefix(at.line("rev-parse", "--symbolic-full-name", start), "refs/remotes/")
	}
}

// runsNoHook is true if the repository has no hook that the calls could run, and no command could give it one.
func (s *survey) runsNoHook(at checkout) bool {
	hooks, _ := os.ReadDir(at.hooks) // a missing folder has none
	return s.sandbox.Refuses(filepath.Join(at.hooks, "post-checkout")) && !slices.ContainsFunc(hooks, func(hook os.DirEntry) bool {
		return !strings.HasSuffix(hook.Name(), ".sample") && (s.commits || !strings.Contains(hook.Name(), "commit"))
	})
}

func (s *survey) worktrees(c Command, at checkout) {
	if !c.is("worktree add", "worktree remove", "worktree move") || !c.hasKnownDir() || len(c.operands) < 2 || !c.operands.IsLiteral() {
		return
	}
	s.Write = append(s.Write, filepath.Join(at.common, "worktrees")+"/")
	if c.is("worktree add") {
		s.Write = append(s.Write, at.path(c.operand(1))+"/")
		return
	}
	for _, folder := range c.operands[1:] { // removing or renaming a folder writes to the one above
		s.Write = append(s.Write, filepath.Dir(at.path(folder.Text)))
	}
}
