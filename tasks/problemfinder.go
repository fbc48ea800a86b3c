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

	mu       sync.Mutex // held through a search
	runs     problems.Tracker
	events   int      // the output's count at the last search
	searched int      // the lines that could no longer change by then
	signs    runSigns // by then
	done     bool     // the task has ended, or the disk has not answered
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
	view := f.task.output.view()
	total, final := view.Lines()
	from, signs := f.searched-contextLines, f.task.runSigns(total)
	f.events, f.searched = events, final
	tail := tailOf(view)
	if signs == f.signs && from > f.runs.From() && !f.hasNews(tail(from), from) {
		return
	}
	f.signs = signs
	f.track(tail, signs, problems.Working)
	f.task.update(func(s *state) {
		s.setProblems(publicProblems(f.runs.Problems()))
		s.run = latestRunOf(&f.runs)
	})
}

func (f *problemFinder) track(lines func(from int) []problems.Line, signs runSigns, state problems.State) {
	output := problems.Output{Lines: lines, Cleared: signs.cleared, Idle: signs.idle, Complete: state != problems.Working}
	f.runs.Update(output, func(lines []problems.Line) []problems.Problem { return f.find(lines, state) })
}

// hasNews reports whether the last lines of a long run make it worth searching
// again. So a server's error stays while routine lines push it out of reach.
func (f *problemFinder) hasNews(lines []problems.Line, from int) bool {
	mayChange := func(p problems.Problem) bool { return p.OutputLine >= from }
	return slices.ContainsFunc(f.runs.Problems(), mayChange) || problems.LatestRun(lines) != problems.Run{} || len(f.find(lines, problems.Working)) > 0
}

// finish returns the problems of a task whose output is complete. Call it once.
func (f *problemFinder) finish(outcome *Outcome) []Problem {
	close(f.stop)
	f.following.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() { f.done = true }()
	view := f.task.output.view()
	total, _ := view.Lines()
	signs := f.task.runSigns(total)
	if outcome.Exit == nil || outcome.Reason != ReasonExited && outcome.Reason != ReasonSignaled {
		f.track(tailOf(view), signs, problems.Working)
		return publicProblems(f.runs.Problems())
	}
	state, text := problems.Succeeded, view.Tail(0, searchBytes)
	if outcome.Exit.Code != 0 {
		state, text = problems.Failed, view.Notable()
	}
	lines := collectLines(text)
	// A command that runs once may print "Restarting" or clear the screen as well. A watcher
	// has been noticed by now, or has only just said that its run is over.
	if !f.runs.Status().Watched && !problems.LatestRun(problems.LinesFrom(lines, total-contextLines)).Watched {
		return publicProblems(f.find(lines, state))
	}
	f.track(func(from int) []problems.Line { return problems.LinesFrom(lines, from) }, signs, state)
	// A build of several parts may word the end of each as a watcher does.
	if state == problems.Failed && !f.runs.Status().Failed && f.task.state.Load().idles.count == 0 {
		return publicProblems(f.find(lines, state))
	}
	return publicProblems(f.runs.Problems())
}

// find gives up for good on a disk that does not answer, since the task's end waits for it.
func (f *problemFinder) find(lines []problems.Line, state problems.State) []problems.Problem {
	if f.done || len(lines) == 0 {
		return nil
	}
	command := f.command
	command.State = state
	found, answered := askDisk(func() (found []problems.Problem) {
		f.task.contain(func() { found = problems.FindOnDisk(command, lines) })
		return found
	})
	f.done = !answered
	return found
}

// askDisk leaves a question behind that takes longer than diskPatience.
func askDisk[T any](ask func() T) (answer T, answered bool) {
	result := make(chan T, 1)
	go func() { result <- ask() }()
	select {
	case answer = <-result:
		return answer, true
	case <-time.After(diskPatience):
		return answer, false
	}
}

func publicProblems(found []problems.Problem) (list []Problem) {
	for _, p := range found {
		list = append(list, Problem{Path: p.Path, Line: p.Line, Column: p.Column, Severity: string(p.Severity), Message: p.Message, FileVersion: p.FileVersion})
	}
	return list
}

func collectLines(text iter.Seq2[int, string]) (lines []problems.Line) {
	for number, line := range text {
		lines = append(lines, problems.Line{Number: number, Text: strings.TrimRight(line, " \t")})
	}
	return lines
}

func tailOf(view linelog.View) func(from int) []problems.Line {
	return func(from int) []problems.Line { return collectLines(view.Tail(from, searchBytes)) }
}
