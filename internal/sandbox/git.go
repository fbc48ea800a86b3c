package sandbox

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// gitSettings make Git run something, or send it to a folder that could. They
// are relative to a repository's folder.
var gitSettings = []string{"hooks", "config", "config.worktree", "commondir"}

// sharedGitParts are the folders of the main repository that Git changes from a linked worktree.
var sharedGitParts = []string{"objects", "refs", "logs", "info", "reftable", "lfs", "rr-cache"}

// sharedGitFiles are made and removed in the main repository's own folder by
// "git gc", and whenever a reference is deleted, as at the end of a rebase.
var sharedGitFiles = []string{"packed-refs", "packed-refs.lock", "packed-refs.new", "gc.pid", "gc.pid.lock", "HEAD.lock"}

// Checkout returns the nearest folder with a .git, from an absolute one upwards,
// or "". The home folder and those above it do not count: a repository there holds
// the user's settings, and no project.
func Checkout(folder, home string) string {
	home = paths.Canonical(home)
	for folder = paths.Canonical(folder); !paths.Inside(home, folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		// An empty .git, as other sandboxes leave behind, is neither a repository nor a pointer to one.
		if dotGit := filepath.Join(folder, ".git"); exists(filepath.Join(dotGit, "HEAD")) || readLine(dotGit) != "" {
			return folder
		}
	}
	return ""
}

// allowGit makes writable what a commit changes outside the workspace, and
// returns the paths of the settings of the workspace's repository.
func (p *Profile) allowGit(home string) (settings []string) {
	// A grant may open any repository above the workspace, and leaves its settings protected.
	for folder := p.workspace; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		settings = append(settings, settingsOf(filepath.Join(folder, ".git"))...)
	}
	checkout := p.workspace
	if p.subtracts() { // else the hooks of a repository above would be writable too
		checkout = cmp.Or(Checkout(p.workspace, home), checkout)
	}
	dotGit := filepath.Join(checkout, ".git")
	if pointer, isPointer := strings.CutPrefix(readLine(dotGit), "gitdir: "); isPointer {
		return append(settings, p.allowWorktree(dotGit, resolveFrom(checkout, pointer))...)
	}
	p.allowFolders(dotGit)
	return settings
}

// allowWorktree is allowGit for a .git file, which points at the checkout's own part of a repository.
func (p *Profile) allowWorktree(dotGit, own string) (settings []string) {
	backPointer := filepath.Join(own, "gitdir")
	settings = append(below(own, gitSettings), dotGit, backPointer)
	worktrees := filepath.Dir(own)
	if filepath.Base(worktrees) != "worktrees" {
		return settings
	}
	// A command may have written the pointer, so it counts only if a
	// repository that no command could write to points back.
	main := filepath.Dir(worktrees)
	if !paths.InsideAny(own, p.writable) && resolveFrom(own, readLine(backPointer)) == dotGit {
		p.allowFolders(append(below(main, sharedGitParts), own)...)
		p.lent = below(main, sharedGitFiles)
		all, _ := os.ReadDir(worktrees) // without them only "git gc" fails, which trims the log of each
		for _, worktree := range all {
			p.allowFolders(filepath.Join(worktrees, worktree.Name(), "logs"))
			p.lent = append(p.lent, filepath.Join(worktrees, worktree.Name(), "HEAD.lock"))
		}
	}
	return append(settings, settingsOf(main)...)
}

// allowFolders makes those writable that exist and lie behind no link, which a
// command of another workspace could have left there.
func (p *Profile) allowFolders(folders ...string) {
	for _, path := range folders {
		if isFolder(path) && paths.Canonical(path) == path {
			p.writable = append(p.writable, path)
		}
	}
}

// settingsOf returns the settings in a repository's folder, its submodules' included.
func settingsOf(repository string) []string {
	settings := below(repository, gitSettings)
	modules, _ := os.ReadDir(filepath.Join(repository, "modules")) // most repositories have none
	for _, module := range modules {
		settings = append(settings, below(filepath.Join(repository, "modules", module.Name()), gitSettings)...)
	}
	return settings
}

func resolveFrom(folder, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return paths.Canonical(path)
}

// readLine returns the text of a one-line regular file, or nothing.
func readLine(path string) string {
	const limit = 4096
	file, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit)) // part of a path names nothing
	return strings.TrimSpace(string(text))
}
