package tasks

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/pty"
)

// Task is one command on one terminal. It belongs to its Manager, and stays
// usable after that has forgotten it.
type Task struct {
	manager   *Manager
	id        string
	chat      *chat
	folder    string // empty if it is not stored
	origin    int
	chatTitle string
	output    *output

	// These are zero for a task that was adopted from the store.
	terminal    *pty.Terminal
	leftover    bool // it has no shell, only what another task left running
	grace       time.Duration
	stopRequest chan struct{} // closed once by stop

	state   atomic.Pointer[state]
	faulted atomic.Bool

	changing sync.Mutex // held from reading a state until its successor is published
	disowned bool       // no longer to be stored
}

// chipState says whether a task shows in its chat's list.
type chipState string

const (
	chipNotYet  chipState = ""
	chipShown   chipState = "shown"
	chipRemoved chipState = "removed" // committed or dismissed, for good
)

// state is everything about a task that changes. A published one is immutable.
type state struct {
	Snapshot // Phase and Pending are derived from the rest

	chip         chipState
	woken        bool   // a client was asked to start a turn for it
	modelCursor  string // how far the model has read
	modelOffered string // how far it will have, once the replies on their way are written
	owed         int    // replies on their way that may deliver the result
	unanswered   bool   // the reply to its start is not out yet
	releases     int    // how often its waits were ended by moving it to the background

	ready    bool
	stopping bool
	cause    Reason // why it is being stopped; empty if it had exited before
	signals  sentSignals

	replaced chan struct{} // closed when the next state is published
}

// Snapshot returns the task as it is now.
func (t *Task) Snapshot() Snapshot { return t.state.Load().Snapshot }

// update is the one way in which a task changes: the change is stored, then
// published. It returns the new state.
func (t *Task) update(change func(*state)) *state {
	t.changing.Lock()
	defer t.changing.Unlock()
	old := t.state.Load()
	next := *old
	change(&next)
	next.derive()
	if next == *old {
		return old
	}
	if next.stored() != old.stored() {
		t.save(&next)
	}
	next.replaced = make(chan struct{})
	t.manager.publish(t, old, &next)
	close(old.replaced)
	return &next
}

// derive sets the fields that follow from others, so that they cannot disagree.
func (s *state) derive() {
	if s.Outcome != nil {
		s.Phase, s.Prompt, s.LastLine = "", nil, ""
		s.Pending = s.undelivered() && s.owed == 0
		return
	}
	switch {
	case s.stopping:
		s.Phase, s.Prompt = Stopping, nil
	case s.Prompt != nil:
		s.Phase = WaitingForInput
	case s.ready:
		s.Phase = Ready
	default:
		s.Phase = Running
	}
}

// undelivered reports whether the task has a result that the model still needs.
func (s *state) undelivered() bool {
	return s.Outcome != nil && s.Status() != Cancelled && s.Delivery != Silent && !s.Delivered && s.chip != chipRemoved
}

// spent reports whether the task has a finished chip with nothing to attach.
func (s *state) spent() bool {
	return s.chip == chipShown && s.Outcome != nil && !s.undelivered()
}

// show gives the task its chip, unless it has had one.
func (s *state) show() {
	if s.chip == chipNotYet {
		s.chip = chipShown
	}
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
			t.manager.config.Log.Error("a task's output may be incomplete through a fault in chipd", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	f()
}

// sink takes the terminal's output.
func (t *Task) sink(bytes []byte) (answers []byte) {
	t.contain(func() { answers = t.output.write(bytes) })
	return answers
}

// drain takes in all that the processes have written so far. It is the runner's to call.
func (t *Task) drain() { t.terminal.Redirect(t.sink) }

func finished(s *state) bool { return s.Outcome != nil }

// ring wakes whoever waits on a channel of capacity one, and never blocks.
func ring(bell chan<- struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
