package tasks

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/problems"
)

const (
	// Between two searches of a working task lies searchShare times what the last
	// one took, within these limits.
	searchPause, longestPause = 200 * time.Millisecond, 3 * time.Second
	searchShare               = 50
	// searchBytes is how much of the end is searched, unless the task has failed.
	searchBytes = 256 << 10
	// contextLines is how far a new line may be from the place that it explains.
	contextLines = 100
	// diskPatience is how long the files that the output names may take to answer.
	diskPatience = 5 * time.Second
)

// problemFinder keeps the problems of a task with a process true to its output.
// It reads views of the log, and so never holds the output up. It is safe for
// concurrent use.
type problemFinder struct {
	task      *Task
	command   problems.Command
	following sync.WaitGroup
	stop      chan struct{}

	mu       sync.Mutex         // held through a search
	events   int                // the output's count at the last search
	searched int                // the lines that could no longer change by then
	found    []problems.Problem // by then
	done     bool               // the task has ended, or the disk has not answered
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
	run, view := f.task.state.Load().run, f.task.output.view()
	total, final := view.Lines()
	from := max(run.first, f.searched-contextLines)
	f.events, f.searched = events, final
	first := f.task.runStart(total)
	if first == run.first && from > run.first && !f.hasNews(collectLines(view.Tail(from, searchBytes)), from) {
		return
	}
	run.first = first
	lines := collectLines(view.Tail(run.first, searchBytes))
	found, run := f.searchRun(lines, run, problems.Working)
	f.found = found
	f.task.update(func(s *state) {
		s.setProblems(publicProblems(found))
		s.run = run
	})
}

// hasNews reports whether the last lines of a long run make it worth searching
// again. So a server's error stays while routine lines push it out of reach.
func (f *problemFinder) hasNews(lines []problems.Line, from int) bool {
	mayChange := func(p problems.Problem) bool { return p.OutputLine >= from }
	return slices.ContainsFunc(f.found, mayChange) || problems.LatestRun(lines) != problems.Run{} || len(f.find(lines, problems.Working)) > 0
}

// finish returns the problems of a task whose output is complete. Call it once.
func (f *problemFinder) finish(outcome *Outcome) []Problem {
	close(f.stop)
	f.following.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() { f.done = true }()
	s, view := f.task.state.Load(), f.task.output.view()
	total, _ := view.Lines()
	run := s.run
	run.first = f.task.runStart(total)
	state, text := problems.Working, view.Tail(run.first, searchBytes)
	switch exit := outcome.Exit; {
	case exit == nil || outcome.Reason != ReasonExited && outcome.Reason != ReasonSignaled:
	case exit.Code == 0:
		state, text = problems.Succeeded, view.Tail(0, searchBytes)
	default:
		state, text = problems.Failed, view.Notable()
	}
	lines := collectLines(text)
	// A command that runs once may print "Restarting" or clear the screen as well.
	if state != problems.Working && !run.watched && !problems.LatestRun(lines).Watched {
		return publicProblems(f.find(lines, state))
	}
	found, run := f.searchRun(lines, run, state)
	// A build of several parts may word the end of each as a watcher does.
	if state == problems.Failed && run.result != RunFailed && s.idles.count == 0 {
		found = f.find(lines, state)
	}
	return publicProblems(found)
}

// searchRun searches the latest run in the lines, which starts no sooner than the known one.
func (f *problemFinder) searchRun(lines []problems.Line, known latestRun, state problems.State) ([]problems.Problem, latestRun) {
	told := problems.LatestRun(linesFrom(lines, known.first))
	run := latestRun{first: max(known.first, told.First), ended: told.Ended, watched: known.watched || told.Watched}
	lines = linesFrom(lines, run.first)
	found := slices.DeleteFunc(f.find(lines, state), told.Excuses)
	lastError := 0
	for _, p := range found {
		if p.Severity == problems.Error {
			lastError = max(lastError, p.OutputLine)
		}
	}
	switch {
	case lastError != 0:
		run.result, run.lastError = RunFailed, linelog.Line(linesFrom(lines, lastError)[0])
	case told.Failure.Number != 0 && told.Ended:
		run.result, run.lastError = RunFailed, linelog.Line(told.Failure)
	case told.Failure.Number != 0:
		run.result = RunFailed
	case told.Success.Number != 0:
		run.result = RunPassed
	}
	return found, run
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
		lines = append(lines, problems.Line{Number: number, Text: strings.TrimRight(line, " \t")})
	}
	return lines
}

func linesFrom(lines []problems.Line, number int) []problems.Line {
	i, _ := slices.BinarySearchFunc(lines, number, func(l problems.Line, number int) int { return l.Number - number })
	return lines[i:]
}
