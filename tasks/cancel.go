package tasks

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/chipd/chipd/pty"
)

// Cancel starts to end every process of the task and returns at once, with the
// task stopping; AwaitEnd tells when they are gone. A task that has not been
// launched never is. Cancelling a task that has finished or is already stopping
// changes nothing.
func (t *Task) Cancel() { t.stop(ReasonCancelled) }

// stop is the one way to end a task early. The first cause wins.
func (t *Task) stop(cause Reason) {
	if !t.state.Load().finished() {
		t.update(func(s *state) { s.stop(cause) })
	}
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

// Signal delivers the signal and returns. A task that catches it works on; one that ends within
// the grace counts as cancelled, as does one that awaited approval. For byModel see Outcome.ByModel.
func (t *Task) Signal(signal Signal, byModel bool) error {
	number, ok := signalNumbers[signal]
	if !ok {
		return fmt.Errorf("%w: signal must be interrupt, terminate or kill, not %.40q", ErrInvalid, signal)
	}
	withdrawn := false
	s := t.update(func(s *state) {
		if _, withdrawn = s.stage.(awaitingApproval); withdrawn {
			s.neverRun(Outcome{Reason: ReasonCancelled, ByModel: byModel})
		}
		s.changeProcess(func(p *process) {
			if p.terminal.Exit() == nil {
				p.signals = sentSignals{numbers: p.signals.numbers | 1<<number, lastAt: time.Now(), byModel: byModel}
			}
		})
	})
	if withdrawn {
		return nil
	}
	p, ok := s.process()
	if !ok {
		return errNoProcess(s, "signalled")
	}
	p.terminal.Signal(number)
	return nil
}

func errNoProcess(s *state, verb string) error {
	if s.finished() {
		return fmt.Errorf("%w: task %q has finished (%s) and cannot be %s", ErrWrongState, s.id, s.snapshot.Status(), verb)
	}
	if s.stopping() {
		return fmt.Errorf("%w: task %q is being stopped and cannot be %s", ErrWrongState, s.id, verb)
	}
	return fmt.Errorf("%w: task %q has not been launched and cannot be %s", ErrWrongState, s.id, verb)
}
