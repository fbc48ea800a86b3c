package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/chipd/chipd/tasks/internal/problems"
)

// recheckPause is the least time between two looks at the files that have open problems.
const recheckPause = time.Second

// openProblems returns those that an editor should still show in their files.
func (s *state) openProblems() Problems {
	if !s.listed() {
		return Problems{}
	}
	return s.unfixed
}

func (s *state) hasOpenProblems() bool { return s.openProblems() != Problems{} }

func (s *state) closeProblems() { s.unfixed = Problems{} }

// OpenProblems returns the problems of all chats that an editor should show in their
// files, those of the oldest task first, and without file versions. A task's are open
// until it is cancelled, its chip is dismissed, or its command runs again in that
// directory. After its end, each also closes about a second after its file has changed.
func (m *Manager) OpenProblems() (open []Problem) {
	tasks := m.registry.withOpenProblems()
	slices.SortFunc(tasks, func(a, b *Task) int { return byStart(a.Snapshot(), b.Snapshot()) })
	for _, t := range tasks {
		for _, p := range t.state.Load().openProblems().List() {
			p.FileVersion = ""
			open = append(open, p)
		}
	}
	if open != nil {
		notify(m.problemsShown)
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
		if slices.ContainsFunc(others, func(other *Task) bool { return repeats(other.Snapshot(), t.Snapshot()) }) {
			t.update((*state).closeProblems)
		}
	}
}

func repeats(later, earlier Snapshot) bool {
	isLeftover := earlier.Outcome != nil && earlier.Outcome.LeftoverID == later.ID
	if later.PID == 0 || !later.StartedAt.After(earlier.StartedAt) || isLeftover || later.Dir != earlier.Dir {
		return false
	}
	return later.Command == earlier.Command || later.Status() == Completed && problems.EndsIn(later.Command, earlier.Command)
}

// recheckProblems polls only from when an editor shows problems until none is open, and
// gives up for good on a disk that does not answer.
func (m *Manager) recheckProblems(ctx context.Context) {
	for receive(m.problemsShown, ctx.Done()) {
		for open := m.registry.withOpenProblems(); len(open) > 0; open = m.registry.withOpenProblems() {
			begunAt := time.Now()
			for _, t := range open {
				if !t.closeChangedProblems() {
					return
				}
			}
			if !receive(time.After(max(recheckPause, searchShare*time.Since(begunAt))), ctx.Done()) {
				return
			}
		}
	}
}

// closeChangedProblems leaves a working task alone, since its next run replaces them.
func (t *Task) closeChangedProblems() (answered bool) {
	seen := t.state.Load()
	if !seen.finished() {
		return true
	}
	unchanged, answered := askDisk(func() []Problem {
		versions := map[string]string{}
		return slices.DeleteFunc(slices.Clone(seen.unfixed.List()), func(p Problem) bool {
			if _, known := versions[p.Path]; !known {
				versions[p.Path] = problems.FileVersion(p.Path)
			}
			return p.FileVersion != "" && p.FileVersion != versions[p.Path]
		})
	})
	if answered && len(unchanged) < len(seen.unfixed.List()) {
		t.update(func(s *state) {
			if s.unfixed == seen.unfixed {
				s.unfixed = newProblems(unchanged)
			}
		})
	}
	return answered
}
