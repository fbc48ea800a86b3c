package tasks

import (
	"time"

	"github.com/chipd/chipd/pty"
)

const (
	// chipDelay is how long a foreground task works before it gets a chip.
	chipDelay = 2 * time.Second
	// lingerLimit is how long what a command left behind has to end before it
	// becomes a task of its own.
	lingerLimit = 500 * time.Millisecond
	lingerPoll  = 50 * time.Millisecond
	// tooltipLines is how much of the output an outcome keeps.
	tooltipLines = 5
)

// runner takes one task from its launch to its outcome. It is the only user of
// the terminal's Stop and Close, and the only writer of an outcome.
type runner struct {
	*Task
	spec     Spec
	deadline time.Time // zero if there is none
	monitor  *monitor
}

func newRunner(t *Task, spec Spec, startedAt time.Time) *runner {
	r := &runner{Task: t, spec: spec, monitor: newMonitor(t, spec.ReadyPattern)}
	if spec.Timeout > 0 {
		r.deadline = startedAt.Add(spec.Timeout)
	}
	return r
}

func (r *runner) run() {
	r.work()
	outcome := r.settle()
	stop := outcome.Reason != ReasonExited && outcome.Reason != ReasonSignaled
	if !stop && !r.leftover && r.linger() {
		outcome.LeftoverID = r.handOver()
		stop = outcome.LeftoverID == ""
	}
	switch {
	case outcome.LeftoverID != "":
	case stop || r.state.Load().stopping:
		r.update(func(s *state) { s.stopping = true })
		outcome.Survivors = r.terminal.Stop()
		r.terminal.Close()
		outcome.EndedAt = time.Now()
	default:
		r.terminal.Redirect(nil)
		defer r.terminal.Close() // the result need not wait for the supervisor to leave
	}
	r.finish(outcome)
}

// work watches the task until it ends or is to be stopped.
func (r *runner) work() {
	defer r.monitor.timer.Stop()
	ended, reaped := r.terminal.Exited(), (<-chan struct{})(nil)
	if r.leftover {
		ended, reaped = r.terminal.Gone(), r.terminal.Reaped()
	}
	if !r.deadline.IsZero() {
		defer time.AfterFunc(time.Until(r.deadline), func() { r.stop(ReasonTimedOut) }).Stop()
	}
	chipDue := time.After(chipDelay)
	for {
		select {
		case <-ended:
			return
		case <-r.stopRequest:
			return
		case <-chipDue:
			r.update((*state).show)
			r.manager.trim(r.chat.id)
		case <-r.monitor.activity():
			r.monitor.wake()
		case <-reaped:
			r.monitor.hurry()
		case <-r.monitor.timer.C:
			var seen pty.Activity
			r.contain(func() { seen = r.monitor.look() })
			if r.leftover && seen.Vacant && !r.terminal.Occupied() {
				return
			}
		}
	}
}

// settle decides why the task ended; the first cause wins.
func (r *runner) settle() Outcome {
	s := r.update(func(s *state) { s.Prompt = nil })
	outcome := Outcome{Reason: ReasonExited, EndedAt: time.Now()}
	exit := r.exit()
	if exit != nil {
		outcome.EndedAt = exit.At
	}
	switch {
	case s.cause != "":
		outcome.Reason = s.cause
	case exit == nil && r.terminal.Lost():
		outcome.Reason = ReasonInterrupted
	case s.signals.explain(exit, outcome.EndedAt, r.grace):
		outcome.Reason, outcome.ByModel = ReasonCancelled, s.signals.byModel
	case exit != nil && exit.Signal != "":
		outcome.Reason = ReasonSignaled
	}
	return outcome
}

// linger gives what the command left on its terminal a moment to end, and
// reports whether any of it is still there.
func (r *runner) linger() (occupied bool) {
	limit := time.After(lingerLimit)
	for r.terminal.Occupied() {
		select {
		case <-r.terminal.Gone():
			return r.terminal.Lost()
		case <-time.After(lingerPoll):
		case <-r.stopRequest:
			return true
		case <-limit:
			return r.terminal.Occupied()
		}
	}
	return false
}

// finish publishes the outcome, after the last output.
func (r *runner) finish(outcome Outcome) {
	if exit := r.exit(); exit != nil {
		outcome.Exit = &Exit{Code: exit.Code, Signal: exit.Signal}
	}
	outcome.EndedAt = outcome.EndedAt.Round(0)
	var logged int64
	r.contain(func() { outcome.LastLines, logged = r.output.finish(tooltipLines) })
	r.update(func(s *state) { s.Outcome = &outcome })
	r.manager.trim(r.chat.id)
	r.manager.noteLogged(logged)
}
