package tasks

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/tasks/internal/store"
)

const (
	maxFinished = 200 // per chat
	// keptWithoutChip is how many finished tasks without a chip stay readable
	// even when chips alone fill the chat's share.
	keptWithoutChip = 20
	finishedLife    = 7 * 24 * time.Hour
	pendingLife     = 30 * 24 * time.Hour
)

// retention forgets finished tasks: by count within a chat, and by age and size
// in its sweeps.
type retention struct {
	registry *registry
	store    *store.Store
	logged   atomic.Int64 // bytes since the last sweep
	sweepDue chan struct{}
}

func (s *state) expired(now time.Time) bool {
	life := finishedLife
	if s.delivery.undelivered() {
		life = pendingLife
	}
	return s.finished() && now.Sub(s.snapshot.Outcome.EndedAt) > life
}

func (s *state) forgettable() bool {
	return s.finished() && !s.hasChip() && !s.delivery.awaitsReply()
}

// trim keeps a chat within its counts: chips with nothing to attach fall off, and finished tasks
// without a chip are forgotten, both oldest first.
func (r *retention) trim(chatID string) {
	tasks := r.registry.tasksOf(chatID)
	dropOldChips(tasks)
	excess := min(count(tasks, (*state).finished)-maxFinished, count(tasks, (*state).forgettable)-keptWithoutChip)
	if excess <= 0 {
		return
	}
	for _, t := range oldest(tasks, (*state).forgettable, excess) {
		r.forget(t)
	}
}

func dropOldChips(tasks []*Task) {
	excess := count(tasks, (*state).hasChip) - MaxChips
	if excess <= 0 {
		return
	}
	for _, t := range oldest(tasks, func(s *state) bool { return s.delivery.nothingToAttach() }, excess) {
		t.update(func(s *state) { s.delivery.removeChip() })
	}
}

// oldest returns at most n of the tasks that match, which must be finished ones.
// They go by their end, so that a long task is not forgotten the moment it is read.
func oldest(tasks []*Task, matches func(*state) bool, n int) []*Task {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return !matches(t.state.Load()) })
	slices.SortStableFunc(tasks, func(a, b *Task) int { return byEnd(a.state.Load(), b.state.Load()) })
	return tasks[:min(n, len(tasks))]
}

func byEnd(a, b *state) int { return a.snapshot.Outcome.EndedAt.Compare(b.snapshot.Outcome.EndedAt) }

// forget drops a finished task and, if it is this server's, its files.
func (r *retention) forget(t *Task) {
	if r.registry.remove(t) {
		t.deleteFiles()
	}
}
