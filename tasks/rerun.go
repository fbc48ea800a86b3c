package tasks

import "github.com/chipd/chipd/tasks/internal/linelog"

// RunResult is how a watcher says that its latest run went.
type RunResult string

// The results of a run.
const (
	RunPassed RunResult = "passed"
	RunFailed RunResult = "failed"
)

// latestRun is what a search has found out about a working task's latest run.
// A task that does not run again has only one.
type latestRun struct {
	first     int          // the number of its first line
	ended     bool         // it has said that it is over
	watched   bool         // some run has
	result    RunResult    // empty if nothing says
	lastError linelog.Line // the last line that tells of an error; zero if there is none
}

// runMarks are the signs of a new run that are not in the text. Each is the
// number of lines that the log had then.
type runMarks struct {
	cleared int // the screen was last cleared
	idle    int // the task last became watching
}

// markCleared notes that the screen has been cleared of all that is logged. It needs o.mu.
func (o *output) markCleared() { o.marks.cleared, _ = o.log.View(nil).Lines() }

// markIdle notes that the task is about to be watching, unless there have been more events than these.
func (o *output) markIdle(events int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.events == events {
		o.marks.idle, _ = o.log.View(o.unsettled()).Lines()
	}
}

// runStart returns where the marks put the start of the latest run, in a log of total lines.
func (o *output) runStart(known latestRun, total int) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	first := max(known.first, o.marks.cleared+1)
	// A watcher that words its runs may print between them, as when asked for help.
	if !known.watched && total > o.marks.idle {
		first = max(first, o.marks.idle+1)
	}
	return first
}
