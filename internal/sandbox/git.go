package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitSettings make Git run something, or send it to a folder that could. They
// are relative to a repository's folder.
var gitSettings = []string{"hooks", "config", "config.worktree", "commondir"}

// sharedGitParts are what a commit in a linked worktree changes in the main repository.
var sharedGitParts = []string{"objects", "refs", "logs", "reftable", "lfs", "rr-cache"}

// sharedGitFiles are made and removed in the main repository's own folder
// whenever a reference is deleted, as at the end of a rebase.
var sharedGitFiles = []string{"packed-refs", "packed-refs.lock", "packed-refs.new"}

// allowGit makes a linked worktree's parts of the main repository writable,
// and returns the paths of the settings of the workspace's repository.
func (p *Profile) allowGit() (settings []string) {
	// A repository above the workspace is writable only by a grant, which leaves its settings protected.
	for folder := p.workspace; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		settings = append(settings, settingsOf(filepath.Join(folder, ".git"))...)
	}
	dotGit := filepath.Join(p.workspace, ".git")
	pointer, isPointer := strings.CutPrefix(readLine(dotGit), "gitdir: ")
	if !isPointer {
		return settings
	}

	own := resolveFrom(p.workspace, pointer)
	backPointer := filepath.Join(own, "gitdir")
	settings = slices.Concat(settings, below(own, gitSettings), []string{dotGit, backPointer})
	if filepath.Base(filepath.Dir(own)) != "worktrees" {
		return settings
	}

	// A command may have written the pointer, so it counts only if a
	// repository that no command could write to points back.
	main := filepath.Dir(filepath.Dir(own))
	if !withinAny(own, p.writable) && resolveFrom(own, readLine(backPointer)) == dotGit {
		p.writable = append(p.writable, own)
		p.lent = below(main, sharedGitFiles)
		for _, part := range below(main, sharedGitParts) {
			if exists(part) {
				p.writable = append(p.writable, resolve(part))
			}
		}
	}
	return append(settings, settingsOf(main)...)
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
	return resolve(path)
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
