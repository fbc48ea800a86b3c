package setup

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/paths"
)

// checkout is the Git checkout that a project lies in. Outside of one, its paths are "".
type checkout struct {
	top        string
	main       string // the top of the checkout from which a linked worktree was made, else the same
	repository string
}

func checkoutOf(project string) checkout {
	said, _ := exec.Command("git", "-C", project, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir").Output()
	top, repository, found := strings.Cut(strings.TrimSuffix(string(said), "\n"), "\n")
	if !found || !filepath.IsAbs(top) {
		return checkout{}
	}
	c := checkout{filepath.Clean(top), filepath.Clean(top), filepath.Clean(repository)}
	if filepath.Base(repository) == ".git" {
		c.main = filepath.Dir(c.repository)
	}
	return c
}

// exclusions keep the files that setup makes in a project out of "git status", and so out of commits.
func (s Setup) exclusions(all *files, wanted []fileEdits) (exclude fileEdits) {
	c := checkoutOf(s.Project)
	if s.User || c.top == "" {
		return exclude
	}
	exclude.path = filepath.Join(c.repository, "info", "exclude")
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, want := range wanted {
		made := isMissing(want.path) || slices.ContainsFunc(all.list, func(f *file) bool { return f.Path == want.path && !f.Existed })
		for _, top := range []string{c.top, c.main} {
			if below, err := filepath.Rel(top, paths.Canonical(want.path)); err == nil && filepath.IsLocal(below) && made && len(want.edits) > 0 {
				exclude.edits = append(exclude.edits, settings.Line("/"+literal.Replace(filepath.ToSlash(below))))
				break
			}
		}
	}
	return exclude
}
