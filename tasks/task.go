package tasks

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// Task is one command, from before it has a terminal until long after. It
// belongs to its Manager, and stays usable after that has forgotten it. It is
// safe for concurrent use.
type Task struct {
	manager   *Manager
	id        string
	chatID    string
	chatTitle string
	folder    string
	origin    int
	grace     time.Duration
	byModel   bool
	keep      bool
	piped     bool // it has pipes in place of a terminal
	output    *output

	faulted atomic.Bool

	changing      sync.Mutex // held from reading a state until its successor is published
	state         atomic.Pointer[state]
	approvalTimer *time.Timer
}

// Snapshot returns the task as it is now.
func (t *Task) Snapshot() Snapshot { return t.state.Load().snapshot }

// ByModel reports whether the model started the task, which is known only until a restart.
func (t *Task) ByModel() bool { return t.byModel }

// Background marks the task as moved to the background, gives it a chip, and
// ends every wait on it. It does nothing to a finished task.
func (t *Task) Background() {
	t.update(func(s *state) {
		if !s.finished() {
			s.backgrounded = true
			s.backgroundings++
			s.delivery.showChip()
		}
	})
	t.trimChat()
}

// setFirstState must come before the task is known to any other goroutine.
func (t *Task) setFirstState(first state) {
	first.derive()
	first.replaced = make(chan struct{})
	t.state.Store(&first)
}

// update is the one way in which a task changes: the change is stored, then
// published. It returns the new state. change runs under t.changing, and must not block.
func (t *Task) update(change func(*state)) *state {
	old, next := t.replaceState(change)
	if !old.finished() && next.finished() && next.snapshot.Outcome.NeverRan {
		// This is what a runner does for a task that has had a process.
		t.output.finish(0)
		t.trimChat()
		t.manager.registry.live.Done()
	}
	return next
}

func (t *Task) replaceState(change func(*state)) (old, current *state) {
	t.changing.Lock()
	defer t.changing.Unlock()
	old = t.state.Load()
	next := *old
	change(&next)
	next.dropStaleProposal(old)
	next.derive()
	next.countIdle(old)
	if next == *old {
		return old, old
	}
	if next.stored() != old.stored() {
		t.manager.storage.save(t, &next)
	}
	if next.snapshot.Approval != old.snapshot.Approval {
		t.timeApproval(next.snapshot.Approval)
	}
	next.replaced = make(chan struct{})
	t.manager.registry.publish(t, old, &next)
	close(old.replaced)
	return old, &next
}

// await blocks until the state satisfies done, or until abort closes.
func (t *Task) await(abort <-chan struct{}, done func(*state) bool) bool {
	for {
		s := t.state.Load()
		if done(s) {
			return true
		}
		select {
		case <-s.replaced:
		case <-abort:
			return false
		}
	}
}

// contain keeps a fault of ours in handling a task's output from ending every
// task. The first is logged.
func (t *Task) contain(f func()) {
	defer func() {
		if cause := recover(); cause != nil && !t.faulted.Swap(true) {
			t.manager.log.Error("a task's output may be incomplete through a fault in chipd", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	f()
}

// sink takes the terminal's output.
func (t *Task) sink(bytes []byte) (answers []byte) {
	t.contain(func() { answers = t.output.write(bytes) })
	return answers
}

func (t *Task) trimChat() { t.manager.retention.trim(t.chatID) }

// notify wakes whoever waits on a channel of capacity one, and never blocks.
func notify(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}
