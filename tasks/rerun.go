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

// markCleared notes that the screen has been cleared of all that is logged. It needs o.mu.
func (o *output) markCleared() { o.clearedLines, _ = o.log.View(nil).Lines() }

// markIdle notes that the task is about to be watching, unless there have been more events than these.
func (t *Task) markIdle(events int) {
	t.updateProblems()
	total, _ := t.output.view().Lines()
	t.update(func(s *state) {
		if t.output.eventCount() == events {
			s.idleLines = total
		}
	})
}

// runStart returns where the latest run starts by the signs that are not in the
// text, in a log of total lines.
func (t *Task) runStart(total int) int {
	s := t.state.Load()
	t.output.mu.Lock()
	defer t.output.mu.Unlock()
	first := max(s.run.first, t.output.clearedLines+1)
	// A watcher that words its runs may print between them, as when asked for help.
	if !s.run.watched && total > s.idleLines {
		first = max(first, s.idleLines+1)
	}
	return first
}
