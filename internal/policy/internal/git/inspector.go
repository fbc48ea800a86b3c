package git

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// The limits on asking Git about one command. What is not learnt within them is unknown.
const (
	maxQuestions = 200
	patience     = 5 * time.Second
)

// An Inspector looks at repositories on behalf of one command. It starts Git only for
// a Command that needs it, and remembers the answers.
type Inspector struct {
	// Program finds a Git that no sandboxed command could have replaced, or returns "".
	Program func() string
	// Env is the user's own environment, to which no command has added.
	Env []string
	// Workspace is looked at in the place of a directory that is unknown.
	Workspace string
	Home      string

	deadline time.Time
	answers  map[string]answer
}

type answer struct {
	text string
	ok   bool
}

// Git runs outside the sandbox here, in a repository whose config a model may have
// written. So it is asked only with subcommands that run no hook, filter, pager or diff
// driver; status, diff and diff-files would. These switch off what is left: the monitor
// that reading the index starts, the fetch of a missing object, and the trace's targets.
var (
	inertOptions = []string{"--no-pager", "--no-optional-locks", "-c", "core.fsmonitor="}
	inertEnv     = []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0"}
)

// A repository is the one that Git finds from a directory.
type repository struct {
	*Inspector
	dir string
}

func (in *Inspector) repositoryOf(c Command) repository {
	if !c.hasKnownDir() {
		return repository{in, in.Workspace}
	}
	return repository{in, c.dir}
}

func (c Command) hasKnownDir() bool { return isKnown(c.dir) && !strings.ContainsAny(c.dir, "*?") }

// ask returns what Git prints, and false if it fails or cannot be asked.
func (r repository) ask(input string, args ...string) (string, bool) {
	if r.answers == nil {
		r.answers, r.deadline = map[string]answer{}, time.Now().Add(patience)
	}
	key := strings.Join(append([]string{r.dir, input}, args...), "\x00")
	known, asked := r.answers[key]
	if asked || r.Exhausted() {
		return known.text, known.ok
	}
	ctx, cancel := context.WithDeadline(context.Background(), r.deadline)
	defer cancel()
	git := exec.CommandContext(ctx, r.Program(), slices.Concat(inertOptions, args)...)
	git.Dir, git.Env, git.Stdin = r.dir, slices.Concat(r.Env, inertEnv), strings.NewReader(input)
	git.WaitDelay = time.Second
	text, err := git.Output()
	r.answers[key] = answer{string(text), err == nil}
	return string(text), err == nil
}

// Exhausted is true once the limits are reached, so that the findings may be incomplete.
func (in *Inspector) Exhausted() bool {
	return len(in.answers) >= maxQuestions || in.answers != nil && time.Now().After(in.deadline)
}

// line returns the one line that Git prints, or "".
func (r repository) line(args ...string) string {
	if text, ok := r.ask("", args...); ok {
		return strings.TrimSuffix(text, "\n")
	}
	return ""
}

// records returns what Git prints with -z.
func (r repository) records(input string, args ...string) ([]string, bool) {
	text, ok := r.ask(input, args...)
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 }), ok
}

// isRevision is false of text that Git would take for an option, or that is not known.
func isRevision(text string) bool { return text != "" && text[0] != '-' && isKnown(text) }

// commit returns the id that a revision names, or "".
func (r repository) commit(revision string) string {
	if revision == "-" {
		revision = "@{-1}"
	}
	if !isRevision(revision) {
		return ""
	}
	return r.line("rev-parse", "--verify", "--quiet", revision+"^{commit}")
}

// remoteBranch returns the remote's branch from which a checkout of this name would make one, or "".
func (r repository) remoteBranch(name string) string {
	if !isRevision(name) {
		return ""
	}
	return r.line("for-each-ref", "--count=1", "--format=%(refname)", "refs/remotes/*/"+name)
}

// An entry is a file in the index.
type entry struct {
	path, id string
	unmerged bool
}

func (r repository) index(pathspecs []string) (entries []entry, ok bool) {
	records, ok := r.records("", append([]string{"ls-files", "-z", "--stage", "--"}, pathspecs...)...)
	for _, record := range records {
		head, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			entries = append(entries, entry{path, fields[1], fields[2] != "0"})
		}
	}
	return entries, ok
}
