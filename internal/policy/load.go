package policy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/chipd/chipd/internal/paths"
)

const maxFileBytes = 1 << 20

// Folder returns where the user's rules are kept, given their environment; "" if they have no home.
func Folder(getenv func(string) string) string {
	if config := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(config) {
		return filepath.Join(config, "chipd")
	}
	if home := homeOf(getenv); filepath.IsAbs(home) {
		return filepath.Join(home, ".config", "chipd")
	}
	return ""
}

// homeOf also knows the name that Windows has for it.
func homeOf(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// UserFile holds the user's rules for all workspaces.
func (p Policy) UserFile() string { return filepath.Join(p.rulesFolder, "policy.toml") }

// workspaceFile holds the user's rules for this workspace, such as their "always" answers.
func (p Policy) workspaceFile() string {
	root := paths.Resolve(p.Workspace)
	hash := sha256.Sum256([]byte(root))
	return filepath.Join(p.rulesFolder, "workspaces", fmt.Sprintf("%.40s-%x.toml", filepath.Base(root), hash[:8]))
}

// A ruleFile is what counts of one file.
type ruleFile struct {
	path string
	ruleSet
}

// load returns the rules for a command in the directory. With an error, it returns those of the other files.
func (p Policy) load(dir string) (all ruleSet, err error) {
	files, err := p.files(dir)
	for _, file := range files {
		all = all.with(file.ruleSet)
	}
	return all, err
}

// files reads those of the repositories, and then the user's.
func (p Policy) files(dir string) (files []ruleFile, err error) {
	for _, root := range p.repositoryRoots(dir) {
		path := filepath.Join(root, ".chipd", "policy.toml")
		set, failure := readRules(path)
		files, err = append(files, ruleFile{path, set.restrictions(root)}), errors.Join(err, failure)
	}
	if p.rulesFolder == "" {
		return files, err
	}
	for _, path := range []string{p.UserFile(), p.workspaceFile()} {
		set, failure := readRules(path)
		files, err = append(files, ruleFile{path, set}), errors.Join(err, failure)
	}
	return files, err
}

// repositoryRoots returns the workspace's folders, the directory, and all that are
// above them, both as they are spelled and where their links lead.
func (p Policy) repositoryRoots(dir string) (roots []string) {
	seen := map[string]bool{}
	for _, start := range slices.Compact(append(p.folders(), dir)) {
		for _, folder := range []string{paths.Canonical(start), start} {
			for ; folder != filepath.Dir(folder) && !seen[folder]; folder = filepath.Dir(folder) {
				seen[folder] = true
				if exists(filepath.Join(folder, ".chipd")) && !slices.Contains(roots, paths.Canonical(folder)) {
					roots = append(roots, paths.Canonical(folder))
				}
				if main := mainCheckout(folder); main != "" && exists(filepath.Join(main, ".chipd")) && !slices.Contains(roots, main) {
					roots = append(roots, main)
				}
			}
		}
	}
	return roots
}

// mainCheckout returns the checkout of which the folder is a linked worktree, or "". Its rule file may not be committed.
func mainCheckout(folder string) string {
	dotGit := filepath.Join(folder, ".git")
	if info, err := os.Lstat(dotGit); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	pointer, _ := os.ReadFile(dotGit) // one that cannot be read leads nowhere
	main, _, linked := strings.Cut(strings.TrimPrefix(string(pointer), "gitdir: "), "/.git/worktrees/")
	if !linked {
		return ""
	}
	if !filepath.IsAbs(main) {
		main = filepath.Join(folder, main)
	}
	return paths.Canonical(main)
}

// restrictions leaves out all that permits. What is hidden is hidden from the repository's root too.
func (s ruleSet) restrictions(root string) ruleSet {
	rules := slices.DeleteFunc(s.Rules, func(r rule) bool { return r.Decision.Decision == Allow })
	for i := range s.Sandbox.Hide {
		s.Sandbox.Hide[i].root = root
	}
	return ruleSet{Rules: rules, Sandbox: settings{Hide: s.Sandbox.Hide}}
}

// readRules takes a missing file for an empty one.
func readRules(path string) (ruleSet, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return ruleSet{}, nil
	case err != nil:
		return ruleSet{}, err
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return ruleSet{}, fmt.Errorf("%s is not a file of at most %d bytes", path, maxFileBytes)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ruleSet{}, err
	}
	set, err := parseRules(data)
	if err != nil {
		return ruleSet{}, fmt.Errorf("%s, %w", path, err)
	}
	return set, nil
}
