package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
)

const (
	// worktreesFolder is where agents check out further copies of a project, in their own settings folder.
	worktreesFolder = "worktrees"
	// maxEntries is how many links of a settings folder are followed, and how many of its worktrees are protected.
	maxEntries = 64
)

// Settings returns the hooks and settings that are protected in writable folders. They need not exist.
func (p *Profile) Settings() []string { return slices.Clone(p.guarded) }

// settingsAround returns the settings of a project, and the agents' settings of its user.
func (p *Profile) settingsAround(folder string) []string {
	return append(below(folder, projectSettings), agents.Settings(folder, p.user.home, p.user.getenv)...)
}

// protectProject protects a folder's settings, and leaves the worktrees among them writable apart from their own.
func (p *Profile) protectProject(folder string) {
	for _, settings := range p.settingsAround(folder) {
		p.protect([]string{settings})
		worktrees := filepath.Join(settings, worktreesFolder)
		if !slices.Contains(p.readOnly, settings) || !isFolder(worktrees) {
			continue
		}
		p.allowFolders(worktrees)
		for _, worktree := range entries(worktrees, fs.ModeDir) {
			p.protect(p.settingsAround(worktree))
		}
	}
}

// protect keeps commands from changing the settings that no grant names, and what links in them lead to.
func (p *Profile) protect(settings []string) {
	for _, path := range settings {
		if slices.Contains(p.settings, path) {
			continue
		}
		if !p.mayWrite(path) && !p.isSingle(path) {
			if !holdsAny(path, p.granted) {
				p.settings = append(p.settings, path)
			}
			continue
		}
		target := paths.Canonical(path)
		if holdsAny(target, p.granted) || slices.Contains(p.folders, target) {
			continue
		}
		p.settings, p.guarded = append(p.settings, path), append(p.guarded, path)
		if target != path {
			p.reserved, p.settings = append(p.reserved, path), append(p.settings, target)
		}
		if !p.close(target) {
			continue
		}
		for _, link := range entries(target, fs.ModeSymlink) {
			if behind := paths.Canonical(link); p.mayWrite(behind) && !p.opens(behind) {
				p.guarded = append(p.guarded, behind)
				p.close(behind)
			}
		}
	}
}

func (p *Profile) close(path string) (present bool) {
	if present = exists(path); present {
		p.readOnly = append(p.readOnly, path)
	} else {
		p.reserved = append(p.reserved, path)
	}
	return present
}

// entries returns the paths of a folder's first entries of one type.
func entries(folder string, kind fs.FileMode) (found []string) {
	if !isFolder(folder) {
		return nil
	}
	all, _ := os.ReadDir(folder) // what chipd cannot list, no editor can
	for _, entry := range all {
		if entry.Type() == kind && len(found) < maxEntries {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	return found
}
