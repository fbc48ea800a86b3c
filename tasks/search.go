package tasks

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/problems"
)

const (
	// Between two searches of a working task lies searchShare times what the last
	// one took, within these limits.
	searchPause, longestPause = 200 * time.Millisecond, time.Second
	searchShare               = 50
	// searchBytes is how much of the end is searched, unless the task has failed.
	searchBytes = 256 << 10
	// contextLines is how far a new line may be from the place that it explains.
	contextLines = 100
	// diskPatience is how long the files that the output names may take to answer.
	diskPatience = 5 * time.Second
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
	first     int          // the number of its first line
	ended     bool         // it has said that it is over
	watched   bool         // some run has
	result    RunResult    // empty if nothing says
	lastError linelog.Line // the last line that tells of an error; zero if there is none
}

// problemFinder keeps the problems of a task with a process true to its output.
// It reads views of the log, and so never holds the output up. It is safe for
// concurrent use.
type problemFinder struct {
	task      *Task
	command   problems.Command
	following sync.WaitGroup
	stop      chan struct{}

	mu       sync.Mutex // held through a search
	events   int        // the output's count at the last search
	searched int        // the lines that could no longer change by then
	lastLine int        // that a problem was taken from
	done     bool       // the task has ended, or the disk has not answered
}

func newProblemFinder(t *Task, spec Spec) *problemFinder {
	return &problemFinder{task: t, stop: make(chan struct{}), command: problems.Command{Text: spec.Command, Dir: spec.Dir, Env: spec.Env}}
}

// follow starts to search as output arrives, until finish.
func (f *problemFinder) follow() {
	f.following.Go(func() {
		for pause := searchPause; receive(time.After(pause), f.stop); {
			changed, begunAt := f.task.output.changes(), time.Now()
			f.task.contain(f.update)
			pause = min(max(searchPause, searchShare*time.Since(begunAt)), longestPause)
			if !receive(changed, f.stop) {
				return
			}
		}
	})
}

// receive reports false if stop closes first.
func receive[T any](from <-chan T, stop <-chan struct{}) bool {
	select {
	case <-from:
		return true
	case <-stop:
		return false
	}
}

// updateProblems blocks until a working task's problems are those of all its output so far.
func (t *Task) updateProblems() {
	if p, ok := t.state.Load().process(); ok {
		t.contain(p.problems.update)
	}
}

func (f *problemFinder) update() {
	f.mu.Lock()
	defer f.mu.Unlock()
	events := f.task.output.eventCount()
	if f.done || events == f.events {
		return
	}
	s, view := f.task.state.Load(), f.task.output.view()
	run := s.run
	total, final := view.Lines()
	from := max(run.first, f.searched-contextLines)
	f.events, f.searched = events, final
	first := s.runStart(total)
	if first == run.first && from > run.first && !f.hasNews(collectLines(view.Tail(from, searchBytes)), from) {
		return
	}
	run.first = first
	lines := collectLines(view.Tail(run.first, searchBytes))
	found, run := f.searchRun(lines, run, problems.Working)
	f.task.update(func(s *state) {
		s.setProblems(found)
		s.run = run
	})
}

// hasNews reports whether the last lines of a long run make it worth searching
// again. So a server's error stays while routine lines push it out of reach.
func (f *problemFinder) hasNews(lines []problems.Line, from int) bool {
	return f.lastLine >= from || problems.LatestRun(lines) != problems.Run{} || len(f.find(lines, problems.Working)) > 0
}

// finish returns the problems of a task whose output is complete. Call it once.
func (f *problemFinder) finish(outcome *Outcome) []Problem {
	close(f.stop)
	f.following.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() { f.done = true }()
	s, view := f.task.state.Load(), f.task.output.view()
	ranOut := outcome.Exit != nil && (outcome.Reason == ReasonExited || outcome.Reason == ReasonSignaled)
	state, text := problems.Working, view.Tail(0, searchBytes)
	switch {
	case ranOut && outcome.Exit.Code == 0:
		state = problems.Succeeded
	case ranOut:
		state, text = problems.Failed, view.Notable()
	}
	lines := collectLines(text)
	// A command that runs once may print "Restarting" or clear the screen as well.
	if s.rests.count == 0 && !s.run.watched && !problems.LatestRun(lines).Watched {
		return publicProblems(f.find(lines, state))
	}
	run := s.run
	total, _ := view.Lines()
	run.first = s.runStart(total)
	found, _ := f.searchRun(lines, run, state)
	return found
}

// searchRun searches the latest run in the lines, which starts no sooner than the known one.
func (f *problemFinder) searchRun(lines []problems.Line, known latestRun, state problems.State) ([]Problem, latestRun) {
	told := problems.LatestRun(linesFrom(lines, known.first))
	run := latestRun{first: max(known.first, told.First), ended: told.Ended, watched: known.watched || told.Watched}
	lines = linesFrom(lines, run.first)
	found := f.find(lines, state)
	lastError := 0
	f.lastLine = 0
	for _, p := range found {
		f.lastLine = max(f.lastLine, p.OutputLine)
		if p.Severity == problems.Error {
			lastError = max(lastError, p.OutputLine)
		}
	}
	switch {
	case told.Failure.Number != 0:
		run.result = RunFailed
	case told.Success.Number != 0:
		run.result = RunPassed
	case lastError != 0:
		run.result = RunFailed
	}
	if lastError != 0 {
		run.lastError = linelog.Line(linesFrom(lines, lastError)[0])
	} else if told.Ended {
		run.lastError = linelog.Line(told.Failure)
	}
	return publicProblems(found), run
}

// find gives up for good on a disk that does not answer, since the task's end waits for it.
func (f *problemFinder) find(lines []problems.Line, state problems.State) []problems.Problem {
	if f.done || len(lines) == 0 {
		return nil
	}
	command, result := f.command, make(chan []problems.Problem, 1)
	command.State = state
	go func() {
		defer close(result)
		f.task.contain(func() { result <- problems.FindOnDisk(command, lines) })
	}()
	select {
	case found := <-result:
		return found
	case <-time.After(diskPatience):
		f.done = true
		return nil
	}
}

func publicProblems(found []problems.Problem) (list []Problem) {
	for _, p := range found {
		list = append(list, Problem{Path: p.Path, Line: p.Line, Column: p.Column, Severity: string(p.Severity), Message: p.Message})
	}
	return list
}

func collectLines(text iter.Seq2[int, string]) (lines []problems.Line) {
	for number, line := range text {
		lines = append(lines, problems.Line{Number: number, Text: line})
	}
	return lines
}

func linesFrom(lines []problems.Line, number int) []problems.Line {
	i, _ := slices.BinarySearchFunc(lines, number, func(l problems.Line, number int) int { return l.Number - number })
	return lines[i:]
}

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

// runStart returns where the latest run starts for all that is known without
// reading the log, which has total lines.
func (s *state) runStart(total int) int {
	// A watcher that words its runs may print between them, as when asked for help.
	if !s.run.watched && total > s.idleLines {
		return max(s.run.first, s.idleLines+1)
	}
	return s.run.first
}
