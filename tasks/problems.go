package tasks

import (
	"slices"

	"github.com/chipd/chipd/tasks/internal/problems"
	"github.com/chipd/chipd/tasks/internal/store"
)

// MaxProblems is how many problems a task has at most.
const MaxProblems = problems.Max

// Problem is an error or a warning that a task's output places in a file.
type Problem struct {
	Path         string // absolute; it was a regular file when the problem was found
	Line, Column int    // from 1; Column is 0 if unknown
	Severity     string // "error" or "warning"
	Message      string
}

// Problems are those of one task. The zero value has none.
type Problems struct{ list *[]Problem }

func newProblems(list []Problem) Problems {
	if len(list) == 0 {
		return Problems{}
	}
	return Problems{&list}
}

// List returns them, errors first. The caller must not change it.
func (p Problems) List() []Problem {
	if p.list == nil {
		return nil
	}
	return *p.list
}

// Count returns how many there are of each severity.
func (p Problems) Count() (errors, warnings int) {
	for _, problem := range p.List() {
		if problem.Severity == string(problems.Error) {
			errors++
		}
	}
	return errors, len(p.List()) - errors
}

func (p Problems) stored() (list []store.Problem) {
	for _, problem := range p.List() {
		list = append(list, store.Problem(problem))
	}
	return list
}

func restoreProblems(stored []store.Problem) Problems {
	var list []Problem
	for _, problem := range stored {
		list = append(list, Problem(problem))
	}
	return newProblems(list)
}

// setProblems keeps an equal list, so that nothing is stored or announced for it.
func (s *state) setProblems(list []Problem) {
	if !slices.Equal(list, s.problems.List()) {
		s.problems, s.problemsClosed = newProblems(list), false
	}
}

// openProblems returns those that an editor should still show in their files.
func (s *state) openProblems() Problems {
	if s.problemsClosed || !s.listed() {
		return Problems{}
	}
	return s.problems
}

func (s *state) hasOpenProblems() bool { return s.openProblems() != Problems{} }

// OpenProblems returns the problems of all chats that an editor should show in
// their files, those of the oldest task first. A task's are open until its chip
// is dismissed, or the same command starts again in that directory.
func (m *Manager) OpenProblems() (open []Problem) {
	tasks := m.registry.withOpenProblems()
	slices.SortFunc(tasks, func(a, b *Task) int { return byStart(a.Snapshot(), b.Snapshot()) })
	for _, t := range tasks {
		open = append(open, t.Snapshot().Problems.List()...)
	}
	return open
}

// SubscribeToProblems is like Subscribe, for changes to OpenProblems.
func (m *Manager) SubscribeToProblems(changed func()) (unsubscribe func()) {
	return m.registry.subscribe(subscriber{problemsChanged: changed})
}

func (r *registry) withOpenProblems() []*Task {
	return slices.DeleteFunc(r.all(), func(t *Task) bool { return !t.state.Load().hasOpenProblems() })
}

// closeRepeatedProblems closes the problems of each task whose command one of
// the others has run again.
func (r *registry) closeRepeatedProblems(others ...*Task) {
	for _, t := range r.withOpenProblems() {
		earlier := t.Snapshot()
		repeats := func(other *Task) bool {
			later := other.Snapshot()
			isLeftover := earlier.Outcome != nil && earlier.Outcome.LeftoverID == later.ID
			ranLater := later.PID != 0 && later.StartedAt.After(earlier.StartedAt) && !isLeftover
			return ranLater && later.Dir == earlier.Dir && later.Command == earlier.Command
		}
		if slices.ContainsFunc(others, repeats) {
			t.update(func(s *state) { s.problemsClosed = true })
		}
	}
}
