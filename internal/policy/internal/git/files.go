package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
)

// changesFiles is true of a command that may rewrite tracked files. Where Git cannot write
// one, it mostly goes on and reports success, and the next commit reverts the file.
func (c Command) changesFiles() bool {
	branch, start := c.newBranch()
	switch {
	case c.is("checkout", "switch"):
		return c.forced() || c.has("--discard-changes") || branch == "" || start != "HEAD"
	case c.is("clean"):
		return !c.has("-n", "--dry-run")
	case c.is("rm"):
		return !c.has("--cached", "-n", "--dry-run")
	case c.is("read-tree"):
		return c.has("-u")
	case c.is("stash"):
		return !c.is("stash list", "stash show", "stash drop", "stash clear", "stash create", "stash store")
	case c.is("reset"):
		return c.has("--hard", "--merge", "--keep")
	case c.is("restore"):
		return c.has("-W", "--worktree") || !c.has("-S", "--staged")
	default:
		return c.is("pull", "merge", "rebase", "cherry-pick", "revert", "am", "bisect", "checkout-index") && !c.is("bisect log")
	}
}

// files adds the protected files that the command may rewrite.
func (s *survey) files(c Command, at checkout) {
	if !c.changesFiles() {
		return
	}
	pathspecs, onlyThose := at.pathspecsOf(c)
	if s.sandbox.Refuses(at.top) {
		// Where it can write neither, Git fails before it has changed anything.
		halfWay := paths.Inside(paths.Canonical(at.Workspace), at.top) || !s.sandbox.Refuses(filepath.Join(at.common, "refs"))
		if !halfWay || onlyThose {
			return
		}
		s.Write = append(s.Write, at.top)
	}
	v := view{repository: repository{at.Inspector, at.top}, survey: s}
	settings := s.sandbox.Settings()
	for _, path := range settings {
		if relative, err := filepath.Rel(at.top, path); err == nil && filepath.IsLocal(relative) && !paths.Inside(path, at.common) {
			v.settings = append(v.settings, ":(literal)"+filepath.ToSlash(relative))
		}
	}
	if len(v.settings) == 0 {
		return
	}
	for _, file := range append(v.rewrittenBy(c, onlyThose), v.justCommitted(c, at)...) {
		path := filepath.Join(at.top, file)
		i := slices.IndexFunc(settings, func(setting string) bool { return paths.Inside(path, setting) })
		if i >= 0 && (pathspecs == nil || paths.InsideAny(path, pathspecs)) && s.sandbox.Refuses(path) {
			s.Write = append(s.Write, settings[i]) // all of it, as Git may make or remove the folder too
		}
	}
}

// pathspecsOf returns the paths to which the command keeps, or nil if they may
// be any, and whether it changes only files, and no branch.
func (at checkout) pathspecsOf(c Command) (pathspecs []string, restores bool) {
	words := c.paths
	switch {
	case c.is("restore", "rm", "clean", "add"), c.is("checkout") && len(c.paths) == 0 && at.checksOutFiles(c):
		words, restores = slices.Concat(c.operands, c.paths), true
	case c.is("checkout"):
		restores = len(c.paths) > 0
	case c.is("stash push"):
		words = slices.Concat(c.operands[1:], c.paths)
	}
	for _, w := range words {
		if !c.hasKnownDir() || strings.ContainsAny(w.Text, "*?[:$") {
			return nil, restores
		}
		pathspecs = append(pathspecs, at.path(w.Text))
	}
	return pathspecs, restores
}

// A view shows only the protected files of a checkout, by their paths from its top.
type view struct {
	repository
	survey   *survey
	settings []string // as pathspecs
}

func (v view) rewrittenBy(c Command, restores bool) []string {
	target := cmp.Or(c.operand(0), "HEAD")
	switch {
	case c.has("--continue", "--skip", "--abort"):
		return append(v.edited(), v.touchedBy(cmp.Or(v.commit("ORIG_HEAD"), "HEAD")+"...HEAD")...)
	case c.is("clean"):
		return v.untracked(c.has("-x", "-X"))
	case c.is("rm"), c.is("switch") && c.has("--orphan"):
		return v.tracked()
	case c.is("restore"):
		source, _ := c.value("-s", "--source")
		return append(v.edited(), v.differing(cmp.Or(source, "HEAD"))...)
	case restores && v.commit(target) == "":
		return v.edited()
	case restores, c.is("reset"), c.is("checkout", "switch") && (c.forced() || c.has("--discard-changes")):
		return append(v.edited(), v.differing(target)...)
	case c.is("checkout", "switch"):
		return v.differing(target)
	case c.is("stash pop", "stash apply", "stash branch"):
		return v.stashed(c)
	case c.is("stash") && c.has("-u", "-a", "--include-untracked", "--all"):
		return append(v.edited(), v.untracked(c.has("-a", "--all"))...)
	case c.is("stash"):
		return v.edited()
	case c.is("merge", "rebase", "cherry-pick", "revert"):
		return v.replayed(c)
	case c.is("pull"): // what it will bring is not known
		return append(v.tracked(), v.touchedBy("HEAD.."+v.commit("@{upstream}"))...)
	default:
		return v.tracked()
	}
}

// justCommitted returns the files that earlier calls may have committed, and that the command may take out again.
func (v view) justCommitted(c Command, at checkout) []string {
	if !v.survey.saved || !c.is("checkout", "switch", "rebase", "reset", "revert", "pull") {
		return nil
	}
	files := v.edited()
	for _, add := range v.survey.added {
		at.repository = at.repositoryOf(add)
		pathspecs, _ := at.pathspecsOf(add)
		for _, file := range v.untracked(add.forced()) {
			if !add.has("-u", "--update") && (pathspecs == nil || paths.InsideAny(filepath.Join(at.top, file), pathspecs)) {
				files = append(files, file)
			}
		}
	}
	return files
}

// resolve returns the commit that a revision will name when the command runs, or "" if that is not known.
func (v view) resolve(revision string) string {
	revision = cmp.Or(v.survey.made[revision], revision)
	if v.survey.fetched && isRevision(revision) {
		name := v.line("rev-parse", "--symbolic-full-name", revision)
		if name != "HEAD" && !strings.HasPrefix(name, "refs/heads/") && !strings.HasPrefix(revision, "HEAD") {
			return ""
		}
	}
	if id := v.commit(revision); id != "" {
		return id
	}
	return v.commit(v.remoteBranch(revision))
}

func (v view) tracked() (files []string) {
	entries, _ := v.index(v.settings) // an index that cannot be read stops Git too
	for _, e := range entries {
		files = append(files, e.path)
	}
	return files
}

func (v view) untracked(ignoredToo bool) []string {
	args := []string{"ls-files", "-z", "--others"}
	if !ignoredToo {
		args = append(args, "--exclude-standard")
	}
	return v.list("", args...)
}

// list returns the files that Git prints, or all that are tracked if it cannot tell.
func (v view) list(input string, args ...string) []string {
	files, ok := v.records(input, slices.Concat(args, []string{"--"}, v.settings)...)
	if !ok {
		return v.tracked()
	}
	return files
}

// differing returns the files that the revision does not have as HEAD has them.
func (v view) differing(revision string) []string {
	from, to := v.resolve("HEAD"), v.resolve(revision)
	if from == "" || to == "" {
		return v.tracked()
	}
	return v.list("", "diff-tree", "-z", "-r", "--name-only", from, to)
}

// touchedBy returns what the commits change that rev-list finds for the arguments.
func (v view) touchedBy(revisions ...string) []string {
	commits, ok := v.ask("", slices.Concat([]string{"rev-list", "--full-history"}, revisions, []string{"--"}, v.settings)...)
	if !ok {
		return v.tracked()
	}
	return v.list(commits, "diff-tree", "--stdin", "-z", "-r", "--root", "--name-only", "--no-commit-id")
}

// edited returns the files that are not as HEAD has them. It takes them as they are
// on disk, since Git would run the repository's filters to compare them.
func (v view) edited() []string {
	files := v.list("", "diff-index", "--cached", "-z", "--name-only", "HEAD")
	entries, _ := v.index(v.settings)
	var present []entry
	args := []string{"hash-object", "--no-filters", "--"}
	for _, e := range entries {
		info, err := os.Lstat(filepath.Join(v.dir, e.path))
		switch {
		case err != nil:
			files = append(files, e.path)
		case info.Mode().IsRegular():
			present, args = append(present, e), append(args, e.path)
		}
	}
	if len(present) == 0 {
		return files
	}
	ids := strings.Fields(v.line(args...))
	for i, e := range present {
		if i >= len(ids) || ids[i] != e.id {
			files = append(files, e.path)
		}
	}
	return files
}

func (v view) stashed(c Command) []string {
	stash := c.operand(1)
	if c.is("stash branch") {
		stash = c.operand(2)
	}
	if strings.Trim(stash, "0123456789") == "" {
		stash = "stash@{" + cmp.Or(stash, "0") + "}"
	}
	id := v.commit(stash)
	if id == "" { // an earlier call makes it, and has its own needs
		return nil
	}
	files := v.list("", "diff-tree", "-z", "-r", "--name-only", id+"^", id)
	if untracked := v.commit(id + "^3"); untracked != "" {
		files = append(files, v.touchedBy(untracked)...)
	}
	if c.is("stash branch") {
		files = append(files, v.differing(id+"^")...)
	}
	return files
}

// replayed is rewrittenBy for the commands that apply commits.
func (v view) replayed(c Command) (files []string) {
	revisions := c.operands.Texts()
	if onto, given := c.value("--onto"); given {
		revisions = append(revisions, onto)
	}
	if c.has("--root") {
		return v.touchedBy("HEAD")
	}
	if len(revisions) == 0 {
		revisions = []string{"@{upstream}"}
	}
	if c.is("merge", "rebase") && (c.has("--autostash") || v.line("config", "--bool", c.name+".autoStash") == "true") {
		files = v.edited()
	}
	for _, revision := range revisions {
		id := v.resolve(revision)
		switch {
		case strings.Contains(revision, "..") && isRevision(revision) && !v.survey.fetched:
			files = append(files, v.touchedBy(revision)...)
		case id == "":
			files = append(files, v.tracked()...)
		case c.is("merge"):
			files = append(files, v.touchedBy("HEAD.."+id)...)
		case c.is("rebase"):
			files = append(files, v.touchedBy("HEAD..."+id)...)
		default:
			files = append(files, v.touchedBy(id+"^!")...)
		}
	}
	return files
}
