package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// gitSettings make Git run something, or send it to a folder that could. They
// are relative to a repository's folder.
var gitSettings = []string{"hooks", "config", "config.worktree", "commondir"}

// sharedGitParts are what a commit in a linked worktree changes in the main repository.
var sharedGitParts = []string{"objects", "refs", "logs", "reftable", "lfs", "rr-cache"}

// allowGit makes a linked worktree's parts of the main repository writable,
// and returns the paths of the settings of the workspace's repository.
func (p *Profile) allowGit() (settings []string) {
	dotGit := filepath.Join(p.workspace, ".git")
	pointer, isPointer := strings.CutPrefix(readLine(dotGit), "gitdir: ")
	if !isPointer {
		settings = below(dotGit, gitSettings)
		modules, _ := os.ReadDir(filepath.Join(dotGit, "modules")) // most repositories have none
		for _, module := range modules {
			settings = append(settings, below(filepath.Join(dotGit, "modules", module.Name()), gitSettings)...)
		}
		return settings
	}

	// A command may have written the pointer, so it counts only if a
	// repository that no command could write to points back.
	own := resolveFrom(p.workspace, pointer)
	main := filepath.Dir(filepath.Dir(own))
	backPointer := filepath.Join(own, "gitdir")
	if filepath.Base(filepath.Dir(own)) == "worktrees" && !withinAny(own, p.writable) && resolveFrom(own, readLine(backPointer)) == dotGit {
		p.writable = append(p.writable, own)
		for _, part := range below(main, sharedGitParts) {
			if exists(part) {
				p.writable = append(p.writable, resolve(part))
			}
		}
	}
	return append(below(own, gitSettings), dotGit, backPointer)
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
