package tasks

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/chipd/chipd/pty"
)

// Cancel starts to end every process of the task and returns at once, with the
// task stopping; AwaitEnd tells when they are gone. Cancelling a task that has
// finished or is already stopping changes nothing.
func (t *Task) Cancel() { t.stop(ReasonCancelled) }

// stop is the one stop path. If the shell has exited, that stays the cause, and
// only what it left behind is ended.
func (t *Task) stop(cause Reason) {
	first := false
	t.update(func(s *state) {
		if first = !finished(s) && !s.stopping; !first {
			return
		}
		s.stopping = true
		if t.exit() == nil {
			s.cause = cause
		}
	})
	if first {
		close(t.stopRequest)
	}
}

// exit returns how the task's own shell ended; nil if it has not, or it has none.
func (t *Task) exit() *pty.Exit {
	if t.leftover {
		return nil
	}
	return t.terminal.Exit()
}

// ending reports whether the runner has more pressing work than looking.
func (t *Task) ending() bool { return t.exit() != nil || t.state.Load().stopping }

// AwaitEnd blocks until the task has finished, or returns the context's error.
func (t *Task) AwaitEnd(ctx context.Context) error {
	if !t.await(ctx.Done(), finished) {
		return ctx.Err()
	}
	return nil
}

// Signal is a signal that a client may send.
type Signal string

// The signals.
const (
	Interrupt Signal = "interrupt" // to the foreground process group
	Terminate Signal = "terminate" // to every descendant
	Kill      Signal = "kill"      // likewise
)

var signalNumbers = map[Signal]syscall.Signal{Interrupt: syscall.SIGINT, Terminate: syscall.SIGTERM, Kill: syscall.SIGKILL}

// sentSignals remembers what clients sent, to tell their doing from a crash.
type sentSignals struct {
	numbers uint64 // a bit for each
	lastAt  time.Time
	byModel bool // the last one
}

// explain reports whether a task that ended so was ended by these signals.
func (s sentSignals) explain(exit *pty.Exit, endedAt time.Time, grace time.Duration) bool {
	killedByOne := exit != nil && exit.Signal != "" && s.numbers&(1<<(exit.Code-128)) != 0
	return killedByOne || s.numbers != 0 && endedAt.Sub(s.lastAt) <= grace
}

// Signal delivers the signal and returns. A task that catches it works on; one
// that ends within the grace counts as cancelled.
func (t *Task) Signal(signal Signal) error { return t.signal(signal, false) }

// SignalForModel is Signal on the model's behalf; see Outcome.ByModel.
func (t *Task) SignalForModel(signal Signal) error { return t.signal(signal, true) }

func (t *Task) signal(signal Signal, byModel bool) error {
	number, ok := signalNumbers[signal]
	if !ok {
		return fmt.Errorf("%w: signal must be interrupt, terminate or kill, not %.40q", ErrInvalid, signal)
	}
	s := t.update(func(s *state) {
		if !finished(s) && t.exit() == nil {
			s.signals = sentSignals{s.signals.numbers | 1<<number, time.Now(), byModel}
		}
	})
	if finished(s) {
		return errFinished(s, "signalled")
	}
	t.terminal.Signal(number)
	return nil
}

// Grace returns how long the task has to end after SIGTERM.
func (t *Task) Grace() time.Duration { return t.grace }

func errFinished(s *state, verb string) error {
	return fmt.Errorf("%w: task %q has finished (%s) and cannot be %s", ErrWrongState, s.ID, s.Status(), verb)
}
