package sandbox

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/paths"
)

// gitSettings make Git run something, or send it to a folder that could. They
// are relative to a repository's folder.
var gitSettings = []string{"hooks", "config", "config.worktree", "commondir"}

// sharedGitParts are the folders of the main repository that Git changes from a linked worktree.
var sharedGitParts = []string{"objects", "refs", "logs", "info", "reftable", "lfs", "rr-cache"}

// sharedGitFiles are made and removed in the main repository's own folder by
// "git gc", and whenever a reference is deleted, as at the end of a rebase.
var sharedGitFiles = []string{"packed-refs", "gc.pid", "HEAD.lock"}

// Checkout returns the nearest folder with a .git, from an absolute one upwards,
// or "". The home folder and those above it do not count: a repository there holds
// the user's settings, and no project.
func Checkout(folder, home string) string {
	home = paths.Canonical(home)
	for folder = paths.Canonical(folder); !paths.Inside(home, folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		// An empty .git, as other sandboxes leave behind, is neither a repository nor a pointer to one.
		if dotGit := filepath.Join(folder, ".git"); exists(filepath.Join(dotGit, "HEAD")) || readText(dotGit) != "" {
			return folder
		}
	}
	return ""
}

// allowGit makes writable what a commit changes outside a folder of the
// workspace, and protects the settings of that folder's repository.
func (p *Profile) allowGit(folder string) {
	checkout := folder
	if p.subtracts() { // else the hooks of a repository above would be writable too
		checkout = cmp.Or(Checkout(folder, p.user.home), folder)
	}
	dotGit := filepath.Join(checkout, ".git")
	pointer, isPointer := strings.CutPrefix(readText(dotGit), "gitdir: ")
	switch {
	case !slices.Contains(p.folders, folder):
	case isPointer:
		p.followPointer(dotGit, resolveFrom(checkout, pointer))
	case exists(dotGit):
		p.allowFolders(dotGit)
	default: // "git init" must be able to make them, so they are only watched
		p.guarded = append(p.guarded, below(dotGit, gitSettings)...)
	}
	// A grant may open any repository above the workspace, and leaves its settings protected.
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if repository := filepath.Join(folder, ".git"); isFolder(repository) {
			p.protect(settingsOf(repository))
		}
	}
}

// followPointer is allowGit for a .git file, which points at a repository or at
// the checkout's own part of one. A command may have written the pointer, so it
// counts only if what it points at agrees, and no command could write there.
func (p *Profile) followPointer(dotGit, own string) {
	trusted := !p.mayWrite(own)
	backPointer, worktrees := filepath.Join(own, "gitdir"), filepath.Dir(own)
	if filepath.Base(worktrees) != "worktrees" {
		if trusted && servesCheckout(own, filepath.Dir(dotGit)) {
			p.allowFolders(own)
		}
		p.protect(append(settingsOf(own), dotGit))
		return
	}
	main := filepath.Dir(worktrees)
	trusted = trusted || slices.Contains(p.granted, worktrees) // as "git worktree add" needs
	if trusted && resolveFrom(own, readText(backPointer)) == dotGit {
		p.allowFolders(append(below(main, sharedGitParts), own)...)
		p.singles = append(p.singles, below(main, sharedGitFiles)...)
		for _, worktree := range entries(worktrees, fs.ModeDir) { // "git gc" trims the log of each
			p.allowFolders(filepath.Join(worktree, "logs"))
			p.singles = append(p.singles, filepath.Join(worktree, "HEAD.lock"))
		}
	}
	p.protect(slices.Concat(below(own, gitSettings), settingsOf(main), []string{dotGit, backPointer}))
}

var (
	notBare      = lazy.Regexp(`(?m)^\s*bare\s*=\s*false\s*$`)
	namesItsTree = lazy.Regexp(`(?m)^\s*worktree\s*=\s*"?(.*?)"?\s*$`)
)

// servesCheckout reports whether a repository may be that of the checkout: it
// names that, as a submodule's does, or has none beside it, as after --separate-git-dir.
func servesCheckout(repository, checkout string) bool {
	config := readText(filepath.Join(repository, "config"))
	if named := namesItsTree().FindStringSubmatch(config); named != nil {
		return resolveFrom(repository, named[1]) == checkout
	}
	return isRepository(repository) && filepath.Base(repository) != ".git" && notBare().MatchString(config)
}

func isRepository(folder string) bool {
	return isFolder(filepath.Join(folder, "objects")) && isFolder(filepath.Join(folder, "refs")) && exists(filepath.Join(folder, "HEAD"))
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
		if folder := filepath.Join(repository, "modules", module.Name()); exists(filepath.Join(folder, "HEAD")) {
			settings = append(settings, below(folder, gitSettings)...)
			continue
		}
		for _, deeper := range entries(filepath.Join(repository, "modules", module.Name()), fs.ModeDir) { // as for libs/a
			settings = append(settings, below(deeper, gitSettings)...)
		}
	}
	return settings
}

func resolveFrom(folder, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return paths.Canonical(path)
}

// readText returns the start of a regular file, or nothing.
func readText(path string) string {
	return strings.TrimSpace(readStart(path, 4096))
}

// readStart returns at most limit bytes of a regular file, and nothing if it cannot be read.
func readStart(path string, limit int) string {
	file, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(limit)))
	if err != nil {
		return ""
	}
	return string(start)
}
