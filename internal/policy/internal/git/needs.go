package git

import (
	"cmp"
	"net/netip"
	"net/url"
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
	for _, c := range commands {
		if in.mayHaveNeeds(c) {
			if at, ok := in.repositoryOf(c).locate(); ok {
				s.files(c, at)
				s.config(c, at)
				s.worktrees(c, at)
				s.remote(c, at)
			}
		}
		s.fetched = s.fetched || c.is("fetch", "pull", "remote update")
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

func (in *Inspector) mayHaveNeeds(c Command) bool {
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

// runsNoHook is true if the repository has no hooks, and no command could give it one.
func (s *survey) runsNoHook(at checkout) bool {
	hooks, _ := os.ReadDir(at.hooks) // a missing folder has none
	return s.sandbox.Refuses(filepath.Join(at.hooks, "post-checkout")) &&
		!slices.ContainsFunc(hooks, func(hook os.DirEntry) bool { return !strings.HasSuffix(hook.Name(), ".sample") })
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

func (s *survey) remote(c Command, at checkout) {
	if !c.is("push", "pull", "fetch") {
		return
	}
	urls := at.urlsOf(c)
	s.Network = s.Network || slices.ContainsFunc(urls, isOnTheWeb)
	if c.is("push") && !c.has("-n", "--dry-run") {
		s.Write = append(s.Write, urls.local(at)...)
	}
	s.hooked = s.hooked || c.is("push") && (len(urls) == 0 || slices.ContainsFunc(urls, isPath))
}

type urls []string

// urlsOf returns where a push, a pull or a fetch connects.
func (at checkout) urlsOf(c Command) urls {
	remote := c.operand(0)
	if remote == "" {
		branch := "branch." + at.line("symbolic-ref", "--quiet", "--short", "HEAD")
		if c.is("push") {
			remote = cmp.Or(at.line("config", branch+".pushRemote"), at.line("config", "remote.pushDefault"))
		}
		remote = cmp.Or(remote, at.line("config", branch+".remote"), "origin")
	}
	if !isRevision(remote) {
		return nil
	}
	direction := "--no-push"
	if c.is("push") {
		direction = "--push"
	}
	return strings.Split(cmp.Or(at.line("remote", "get-url", "--all", direction, remote), remote), "\n")
}

// local returns the folders of those that are repositories on this machine.
func (u urls) local(at checkout) (folders []string) {
	for _, location := range u {
		path := repository{dir: at.top}.path(strings.TrimPrefix(location, "file://"))
		for _, folder := range []string{path + "/.git", path, path + ".git"} {
			if _, err := os.Stat(folder + "/objects"); err == nil {
				folders = append(folders, folder)
				break
			}
		}
	}
	return folders
}

// isPath is false of a URL, and of ssh's HOST:PATH.
func isPath(location string) bool {
	i := strings.IndexAny(location, ":/")
	return i < 0 || location[i] == '/' || strings.HasPrefix(location, "file:")
}

// isOnTheWeb leaves out ssh, which needs more than the network, and what that is depends on the user's keys.
func isOnTheWeb(location string) bool {
	u, err := url.Parse(location)
	if err != nil || !slices.Contains([]string{"https", "http", "git"}, u.Scheme) {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return u.Hostname() != "localhost" && !address.IsLoopback()
}
