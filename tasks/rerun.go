package tasks

import (
	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/problems"
)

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
	first    int                 // the number of its first line
	ended    bool                // it has said that it is over
	watched  bool                // some run has
	result   RunResult           // empty if nothing says
	failures *[]problems.Failure // nil if there are none
}

func latestRunOf(runs *problems.Tracker) latestRun {
	status := runs.Status()
	run := latestRun{first: status.First, ended: status.Ended, watched: status.Watched}
	if status.Failed {
		run.result = RunFailed
	} else if status.Passed {
		run.result = RunPassed
	}
	if failures := runs.Failures(); failures != nil {
		run.failures = &failures
	}
	return run
}

// unreadErrorsFrom returns the first line of the runs with an error that the reader has not had, or 0.
func (r latestRun) unreadErrorsFrom(read linelog.Cursor) (first int) {
	if r.failures == nil {
		return 0
	}
	for _, f := range *r.failures {
		if !read.Has(linelog.Line{Number: f.Newest.Number, Text: f.Newest.Text}) && (first == 0 || f.First < first) {
			first = f.First
		}
	}
	return first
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

// runSigns tell of a new run where the text does not; see problems.Output.
type runSigns struct{ cleared, idle int }

// runSigns returns those for a log of total lines.
func (t *Task) runSigns(total int) (signs runSigns) {
	if idle := t.state.Load().idleLines; total > idle {
		signs.idle = idle
	}
	t.output.mu.Lock()
	defer t.output.mu.Unlock()
	signs.cleared = t.output.clearedLines
	return signs
}
