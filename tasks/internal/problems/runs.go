package problems

import (
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

const (
	// trailerLines is how near two differently worded ends are if they are those of one run.
	trailerLines = 3
	// summaryLines is how many lines before its end a run may say how it went.
	summaryLines = 12
	// maxMarkBytes is how much of a line is looked at for either.
	maxMarkBytes = 200
)

var (
	// What watchers and servers print as they start again, after a time or a name at most.
	runStart = lazy.Regexp(`(?i)^\W*(?:\S+ +){0,4}?(?:(?:restarting|reloading|recompiling|rebuilding|re-?running|page reload|hmr update|server restarted|build started)\b|(?-i:RERUN) )|` +
		`\b(?:changes? detected|detected (?:a |file )?changes?|changed, reloading|has changed$)|^\[Running[ :]`)
	// What they print when a run is over.
	runEnd = lazy.Regexp(`(?i)\b(?:(?:watching|waiting) for (?:file |further )?changes|watch usage|compiled (?:successfully|with \d+ ))|^\W*(?:completed|failed|finished) running\b`)

	// Every match of the two has one of these, which are far quicker to look for.
	// A build's routine lines, "Compiling", "Building" and "Running", must have none.
	runWords = []string{
		"hange", "estart", "eload", "ecompil", "ompiled ", "ebuild", "d started", "d Started",
		"erunning", "-running", "d running", "d Running", "[Running", "RERUN", "hmr ", "Usage",
	}

	saysFailed = lazy.Regexp(`(?i)\b[1-9]\d* (?:errors?|failed|failing|failures?)\b|^\W*failed\b|(?:tests?|build|compilation) failed|app crashed|(?:exit status:?|exited with(?: code)?) [1-9]|^\W*(?-i:FAIL)\b`)
	saysPassed = lazy.Regexp(`(?i)\b(?:0|no) errors\b|\b\d+ pass(?:ed|ing)\b|^completed running|compiled (?:successfully|with \d+ warn)|clean exit|exit status:? 0|\bbuilt in \d|build finished|^\W*(?-i:PASS)\b|^ok  `)
)

// A Run is one round of a watcher's work, or a server's life since it last restarted.
type Run struct {
	First   int  // the number of its first line; 0 if the lines do not say
	Ended   bool // it has said that it is over
	Watched bool // it or the run before it has

	// The lines near its end that say how it went. They are zero if there is none.
	Failure, Success Line
}

// LatestRun returns the last run in the lines. A run starts where the program
// says so, or after the end of the run before it.
func LatestRun(lines []Line) (run Run) {
	end, endWords := len(lines)-1, ""
	for i, l := range slices.Backward(lines) {
		text := l.Text[:min(len(l.Text), maxMarkBytes)]
		if !mayMarkRun(text) {
			continue
		}
		words := runEnd().FindString(text)
		run.Watched = run.Watched || words != ""
		switch {
		case run.First != 0:
		case words == "" && runStart().MatchString(text) && headlineSeverity(text) != Error:
			run.First = l.Number
		case words == "":
		case run.Ended && (end-i > trailerLines || sameWords(words, endWords)):
			run.First = l.Number + 1
		default:
			run.Ended, end, endWords = true, i, words
		}
		if run.First != 0 && run.Watched {
			break
		}
	}
	run.readSummary(lines[max(0, end+1-summaryLines) : end+1])
	return run
}

func mayMarkRun(text string) bool {
	return slices.ContainsFunc(runWords, func(word string) bool { return strings.Contains(text, word) })
}

// excuses reports whether the run has passed after printing the error, as one
// does whose tests log the errors that they expect.
func (r *Run) excuses(p Problem) bool {
	return p.Severity == Error && r.Ended && r.Failure.Number == 0 && p.OutputLine < r.Success.Number
}

func (r *Run) readSummary(lines []Line) {
	for _, l := range lines {
		switch text := l.Text[:min(len(l.Text), maxMarkBytes)]; {
		case l.Number < r.First:
		case saysFailed().MatchString(text):
			r.Failure = l
		case saysPassed().MatchString(text):
			r.Success = l
		}
	}
}

// sameWords goes by the first, so that "compiled successfully" is like "compiled with 1 error".
func sameWords(a, b string) bool {
	return strings.EqualFold(strings.Fields(a)[0], strings.Fields(b)[0])
}
