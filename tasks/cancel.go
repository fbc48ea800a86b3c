package tasks

import (
	"context"
	"time"
)

// Cancel starts to end every process of the task and returns at once, with the
// task stopping; AwaitEnd tells when they are gone. A task that has not been
// launched never is. Cancelling a task that has finished or is already stopping
// changes nothing.
func (t *Task) Cancel() { t.stop(ReasonCancelled) }

// stop is the one way to end a task early. The first cause wins.
func (t *Task) stop(cause Reason) {
	if t.state.Load().finished() {
		return
	}
	unlaunched := false
	t.update(func(s *state) {
		switch stage := s.stage.(type) {
		case created, awaitingApproval:
			s.finishUnlaunched(cause)
			unlaunched = true
		case launching:
			if stage.stopFor == "" {
				stage.stopFor = cause
				s.stage = stage
			}
		case running:
			s.beginStop(cause)
		}
	})
	if unlaunched {
		t.endUnlaunched()
	}
}

// beginStop moves a running task on to stopping, which its runner acts on. If the
// shell has exited, that stays the cause, and only what it left behind is ended.
func (s *state) beginStop(cause Reason) {
	stage, is := s.stage.(running)
	if !is {
		return
	}
	if stage.terminal.Exit() != nil {
		cause = ""
	}
	s.stage = stopping{process: stage.process, cause: cause}
}

// ending reports whether the runner has more pressing work than looking.
func (t *Task) ending() bool {
	stage, is := t.state.Load().stage.(running)
	return !is || stage.terminal.Exit() != nil
}

// AwaitEnd blocks until the task has finished, or returns the context's error.
func (t *Task) AwaitEnd(ctx context.Context) error {
	if !t.await(ctx.Done(), (*state).finished) {
		return ctx.Err()
	}
	return nil
}

// Grace returns how long the task has to end after SIGTERM.
func (t *Task) Grace() time.Duration { return t.grace }
