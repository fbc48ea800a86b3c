package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// DiscardsWork is true of a command that may destroy uncommitted work.
func (in *Inspector) DiscardsWork(c Command) bool {
	switch {
	case c.is("clean"):
		return !c.has("-n", "--dry-run") && (c.forced() || !c.Guessed) // not "$MAKE clean"
	case c.is("restore"):
		return (c.has("-W", "--worktree") || !c.has("-S", "--staged")) && !in.settlesConflict(c)
	case c.is("checkout"):
		return c.forced() || in.checksOutFiles(c) && !in.settlesConflict(c)
	case c.is("switch"):
		return c.forced() || c.has("--discard-changes")
	case c.is("rm", "mv", "checkout-index", "worktree remove", "submodule deinit", "submodule update"):
		return c.forced() && !c.has("--cached")
	case c.is("reset"):
		return c.has("--hard", "--merge")
	case c.is("read-tree"):
		return c.has("--reset") && c.has("-u")
	default:
		return c.is("stash drop", "stash clear") || c.name == script.Unknown
	}
}

// checksOutFiles tells "git checkout PATH" from a change of branch.
func (in *Inspector) checksOutFiles(c Command) bool {
	switch {
	case c.has("-p", "--patch", "--pathspec-from-file") || len(c.paths) > 0 || len(c.operands) > 1:
		return true
	case c.operand(0) == "" || c.operand(0) == "-" || c.has("-b", "-B", "--orphan", "--detach", "-t", "--track"):
		return false
	}
	word := c.operands[0]
	if strings.Contains(word.Text, script.Fresh) {
		return false
	}
	if word.Form != script.Literal || strings.ContainsAny(word.Text, `*?[:\`) {
		return true
	}
	if _, err := os.Lstat(c.dir + "/" + word.Text); err != nil && c.hasKnownDir() && !filepath.IsAbs(word.Text) {
		return false
	}
	r := in.repositoryOf(c)
	return r.commit(c.operand(0)) == "" && r.remoteBranch(c.operand(0)) == "" // Git prefers a branch to a file
}

// settlesConflict is true of taking one side of files that are all in conflict. Of
// any other file, --ours and --theirs discard the changes.
func (in *Inspector) settlesConflict(c Command) bool {
	files := slices.Concat(c.operands, c.paths).Texts()
	if !c.has("--ours", "--theirs") || c.has("--pathspec-from-file") || !c.hasKnownDir() || !isKnown(strings.Join(files, "")) {
		return false
	}
	entries, ok := in.repositoryOf(c).index(files)
	return ok && len(entries) > 0 && !slices.ContainsFunc(entries, func(e entry) bool { return !e.unmerged })
}

// DiscardsHistory is true of a command that may destroy commits.
func (in *Inspector) DiscardsHistory(c Command) bool {
	switch {
	case c.is("push"):
		forces := func(w script.Word) bool { return strings.IndexAny(w.Text, "+:") == 0 }
		return slices.ContainsFunc(slices.Concat(c.operands, c.paths), forces) || c.forced() ||
			c.has("-d", "--force-with-lease", "--delete", "--mirror", "--prune")
	case c.is("branch") && c.has("-D", "-d", "--delete"):
		return c.has("-D") || c.forced()
	case c.is("branch") && c.has("-M", "-C", "-m", "-c", "--move", "--copy"):
		from, to := "HEAD", c.operand(0)
		if len(c.operands) > 1 {
			from, to = to, c.operand(1)
		}
		return (c.has("-M", "-C") || c.forced()) && in.strands(c, to, from)
	case c.is("branch") && c.forced(), c.is("checkout", "worktree add") && c.has("-B"), c.is("switch") && c.has("-C", "--force-create"):
		branch, start := c.newBranch()
		return in.strands(c, branch, start)
	case c.is("gc"):
		return c.has("--prune")
	case c.is("update-ref"):
		return c.has("-d", "--stdin")
	default:
		return c.is("reflog expire", "reflog delete", "reflog drop", "prune", "filter-branch", "filter-repo")
	}
}

// strands is true if moving the branch to the revision may leave commits that no other reference has.
func (in *Inspector) strands(c Command, branch, revision string) bool {
	r := in.repositoryOf(c)
	if !isKnown(branch) {
		return !strings.Contains(branch, script.Fresh)
	}
	tip := r.commit("refs/heads/" + branch)
	if tip == "" {
		return false
	}
	others := []string{"rev-list", "-1", tip, "--not", "--exclude=" + branch, "--branches", "--remotes", "--tags"}
	left, ok := r.ask("", append(others, cmp.Or(r.commit(revision), "--"))...)
	return !ok || left != ""
}
