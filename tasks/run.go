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

// runner takes one task from its launch to its outcome, on a goroutine of its
// own. It is the only user of the terminal's Stop and Close, and the only one to
// finish a task that has had a process.
type runner struct {
	task     *Task
	terminal terminal
	spec     Spec
	monitor  *monitor
	problems *problemFinder
	deadline time.Time // zero if there is none

	leftover bool // it has no shell, only what another task left running
}

func newRunner(t *Task, term terminal, spec Spec) *runner {
	_, leftover := term.(leftoverTerminal)
	return &runner{
		task: t, terminal: term, spec: spec, leftover: leftover,
		monitor: newMonitor(t, term, spec.ReadyPattern, leftover), problems: newProblemFinder(t, spec),
	}
}

func (r *runner) run() {
	defer r.task.manager.registry.live.Done()
	r.problems.follow()
	r.work()
	outcome := r.decideOutcome()
	if outcome.Reason == ReasonExited {
		outcome.NotCarried = r.carryOver()
	}
	mustStop := outcome.Reason != ReasonExited && outcome.Reason != ReasonSignaled
	if !mustStop {
		r.endProgram(outcome)
	}
	if !mustStop && !r.leftover && r.linger() {
		outcome.LeftoverID = r.handOver()
		mustStop = outcome.LeftoverID == ""
	}
	switch {
	case outcome.LeftoverID != "":
	case mustStop || r.task.state.Load().stopping():
		r.task.update(func(s *state) { s.stop("") })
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
	if !r.deadline.IsZero() {
		timeout := time.AfterFunc(time.Until(r.deadline), func() { r.task.stop(ReasonTimedOut) })
		defer timeout.Stop()
	}
	var reaped <-chan struct{}
	if r.leftover {
		reaped = r.terminal.Reaped()
	}
	chipDue := time.After(chipDelay)
	for s := r.task.state.Load(); !s.stopping(); s = r.task.state.Load() {
		select {
		case <-r.terminal.Exited():
			return
		case <-s.replaced:
		case <-chipDue:
			r.task.update(func(s *state) { s.delivery.showChip() })
			r.task.trimChat()
		case <-r.monitor.activity():
			r.monitor.noteActivity()
		case <-reaped:
			r.monitor.lookSoon()
		case <-r.monitor.timer.C:
			var seen pty.Activity
			r.task.contain(func() { seen = r.monitor.look() })
			if r.leftover && seen.Vacant && !r.terminal.Occupied() {
				return
			}
		}
	}
}

// decideOutcome says why the task ended; the first cause wins.
func (r *runner) decideOutcome() Outcome {
	r.task.update((*state).endPrompt)
	outcome := Outcome{Reason: ReasonExited, EndedAt: time.Now()}
	exit := r.terminal.Exit()
	if exit != nil {
		outcome.EndedAt = exit.At
	}
	s := r.task.state.Load()
	p, _ := s.process()
	switch {
	case s.stopCause() != "":
		outcome.Reason = s.stopCause()
	case exit == nil && r.terminal.Lost():
		outcome.Reason = ReasonInterrupted
	case p.signals.explain(exit, outcome.EndedAt, r.task.grace):
		outcome.Reason, outcome.ByModel = ReasonCancelled, p.signals.byModel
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
		s := r.task.state.Load()
		if s.stopping() {
			return true
		}
		select {
		case <-r.terminal.Gone():
			return r.terminal.Lost()
		case <-time.After(lingerPoll):
		case <-s.replaced:
		case <-limit:
			return r.terminal.Occupied()
		}
	}
	return false
}

// finish publishes the outcome, after the last output.
func (r *runner) finish(outcome Outcome) {
	if exit := r.terminal.Exit(); exit != nil {
		outcome.Exit = &Exit{Code: exit.Code, Signal: exit.Signal}
	}
	outcome.EndedAt = outcome.EndedAt.Round(0)
	outcome.Sandbox, _ = r.task.output.maskReport(r.terminal.SandboxReport())
	ending := r.task.output.colouredEnding()
	var log closedLog
	r.task.contain(func() { log = r.task.output.finish(tooltipLines) })
	outcome.LastLines, outcome.Differences = log.last, r.task.output.differences()
	var found []Problem
	r.task.contain(func() { found = r.problems.finish(&outcome) })
	carry := r.task.manager.Carried(r.task.chatID).stored()
	r.task.update(func(s *state) {
		s.finish(finished{outcome: &outcome, lines: log.lines, carry: carry, ending: ending})
		s.setProblems(found)
		if outcome.Reason == ReasonCancelled {
			s.closeProblems()
		}
		if r.spec.Exec != nil && !r.leftover {
			s.delivery.deliverByClient(outcome.Reason == ReasonCancelled)
		}
	})
	r.task.manager.registry.closeRepeatedProblems(r.task)
	r.task.trimChat()
	r.task.manager.retention.noteLogged(log.size)
}
