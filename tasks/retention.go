package tasks

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

const (
	maxFinished = 200 // per chat
	// keptWithoutChip is how many finished tasks without a chip stay readable
	// even when chips alone fill the chat's share.
	keptWithoutChip = 20
	finishedLife    = 7 * 24 * time.Hour
	pendingLife     = 30 * 24 * time.Hour

	maxStored = 1 << 30
	// sweepAfter is how much is logged between two sweeps. A sweep leaves room
	// for that and for one more log of the greatest size.
	sweepAfter = 32 << 20
	sweepTo    = maxStored - sweepAfter - 64<<20

	firstSweep    = 5 * time.Second // so that start-up does not pay for history
	sweepInterval = time.Hour
)

type retention struct {
	logged   atomic.Int64 // since the last sweep
	sweepDue chan struct{}
}

func (s *state) expired(now time.Time) bool {
	life := finishedLife
	if s.undelivered() {
		life = pendingLife
	}
	return finished(s) && now.Sub(s.Outcome.EndedAt) > life
}

// trim keeps a chat within its counts: spent chips fall off, and finished tasks
// without a chip are forgotten, both oldest first.
func (m *Manager) trim(chatID string) {
	tasks := m.tasksOf(chatID)
	chips := count(tasks, func(s *state) bool { return s.chip == chipShown })
	for _, t := range tasks {
		if chips > MaxChips && t.state.Load().spent() {
			t.update(func(s *state) { s.chip = chipRemoved })
			chips--
		}
	}
	forgettable := func(s *state) bool { return finished(s) && s.chip != chipShown && s.owed == 0 && !s.Pending }
	excess := min(count(tasks, finished)-maxFinished, count(tasks, forgettable)-keptWithoutChip)
	if excess <= 0 {
		return
	}
	// By their end, so that a long task is not forgotten the moment it is read.
	tasks = slices.DeleteFunc(tasks, func(t *Task) bool { return !forgettable(t.state.Load()) })
	slices.SortFunc(tasks, func(a, b *Task) int { return a.state.Load().Outcome.EndedAt.Compare(b.state.Load().Outcome.EndedAt) })
	for _, t := range tasks[:min(excess, len(tasks))] {
		m.forget(t)
	}
}

func count(tasks []*Task, matches func(*state) bool) (n int) {
	for _, t := range tasks {
		if matches(t.state.Load()) {
			n++
		}
	}
	return n
}

// forget drops a finished task and its files.
func (m *Manager) forget(t *Task) {
	m.mu.Lock()
	held := m.holds(t)
	if held {
		delete(m.tasks, t.id)
		t.chat.tasks = slices.DeleteFunc(t.chat.tasks, func(other *Task) bool { return other == t })
		if t.state.Load().chip == chipShown {
			m.announce(t.chat)
		}
	}
	m.mu.Unlock()
	if held {
		t.erase()
	}
}

func (m *Manager) noteLogged(bytes int64) {
	if m.logged.Add(bytes) >= sweepAfter {
		m.logged.Store(0)
		ring(m.sweepDue)
	}
}

func (m *Manager) sweepRegularly(ctx context.Context) {
	for wait := firstSweep; ; wait = sweepInterval {
		select {
		case <-time.After(wait):
		case <-m.sweepDue:
		case <-ctx.Done():
			return
		}
		m.sweep(ctx, time.Now(), sweepTo)
	}
}

// sweep forgets expired tasks and brings the whole state folder under the
// limit. It touches this manager's tasks and those that no server owns.
func (m *Manager) sweep(ctx context.Context, now time.Time, limit int64) {
	for _, t := range m.all() {
		if t.state.Load().expired(now) {
			m.forget(t)
		}
	}
	if m.store == nil {
		return
	}
	held := byFolder(m.all())
	var candidates []candidate
	var total int64
	for _, usage := range m.store.Survey(ctx) {
		c := candidate{usage.Folder, usage.Size, restore(usage.Entry), held[usage.Folder]}
		if c.task == nil && c.state.expired(now) && c.remove(m) {
			continue
		}
		total += c.size
		if c.task == nil || usage.Record.Outcome != nil {
			candidates = append(candidates, c)
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return a.state.Outcome.EndedAt.Compare(b.state.Outcome.EndedAt) })
	for i := 0; i < len(candidates) && total > limit; i++ {
		total -= candidates[i].shrink()
	}
	for i := 0; i < len(candidates) && total > limit; i++ {
		if c := candidates[i]; !c.state.undelivered() && c.remove(m) {
			total -= c.size
		}
	}
}

// candidate is a stored task that a sweep may make room with.
type candidate struct {
	folder string
	size   int64
	state  *state
	task   *Task // nil if it is not this manager's
}

// shrink returns how many bytes it freed.
func (c *candidate) shrink() (freed int64) {
	if c.task != nil {
		freed = c.task.shrink()
	} else {
		store.IfAbandoned(c.folder, func() { freed = (&output{log: linelog.Open(c.folder)}).shrink() })
	}
	c.size -= freed
	return freed
}

// shrink writes nothing into a folder that is being erased.
func (t *Task) shrink() (freed int64) {
	t.changing.Lock()
	defer t.changing.Unlock()
	if t.disowned {
		return 0
	}
	return t.output.shrink()
}

func (c *candidate) remove(m *Manager) (removed bool) {
	if c.task != nil {
		m.forget(c.task)
		return true
	}
	store.IfAbandoned(c.folder, func() { removed = store.Remove(c.folder) == nil })
	return removed
}
