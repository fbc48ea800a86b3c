package tasks

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// approvalPatience is how long a question waits for its answer.
const approvalPatience = 10 * time.Minute

// maxAskedBytes bounds the text of a chat's open questions, all of which go out with each change of its chips.
const maxAskedBytes = 2 << 20

// Approval is what a person is asked to allow. It is never stored. Its texts are
// not masked, since they must show exactly what would happen.
type Approval struct {
	ID      string // set by the task that asks
	Command string // or the text to be typed
	Reason  string
	Needs   []string
	Always  string // words what Remember would store
	Input   bool   // set by the task, if the question is about typing
	Signal  Signal // likewise, if it is about a signal

	// Remember, if not nil, stores the answer "always". It may block.
	Remember func() error
}

// awaitingApproval has a chip, and no process until a person says yes.
type awaitingApproval struct {
	spec     *Spec
	approval *Approval
}

func (a awaitingApproval) describe(s *Snapshot) { s.Phase, s.Approval = WaitingForApproval, a.approval }

// AskToLaunch takes the place of Launch. The task is listed with a chip, and
// waits for Approve, a cancel, or ten minutes. After an error there is no such
// task, and its reading needs no Done.
func (t *Task) AskToLaunch(shell string, env []string, approval Approval) error {
	if err := t.admitApproval(&approval); err != nil {
		t.Discard()
		return err
	}
	t.setEnvironment(shell, env)
	t.update(func(s *state) {
		if stage, is := s.stage.(created); is {
			s.stage = awaitingApproval{stage.spec, &approval}
			s.delivery.showChip()
		}
	})
	t.trimChat()
	return nil
}

// admitApproval gives a question its id, unless the chat has too much to approve.
func (t *Task) admitApproval(approval *Approval) error {
	asked := len(approval.Command) + len(approval.Always)
	for _, other := range t.manager.registry.tasksOf(t.chatID) {
		if a := other.Snapshot().Approval; a != nil {
			asked += len(a.Command) + len(a.Always)
		}
	}
	if asked > maxAskedBytes {
		return fmt.Errorf("%w: the user would have %d bytes to approve in this chat, and at most %d are allowed", ErrLimit, asked, maxAskedBytes)
	}
	approval.ID = "a" + strings.ToLower(rand.Text()[:9])
	return nil
}

// timeApproval limits the wait for the question that has become the open one; nil
// is none. It needs t.changing.
func (t *Task) timeApproval(open *Approval) {
	if t.approvalTimer != nil {
		t.approvalTimer.Stop()
	}
	if open != nil {
		t.approvalTimer = time.AfterFunc(approvalPatience, func() { _ = t.decline(open.ID, ReasonTimedOut) }) // fails if it was just answered
	}
}

// Approve launches the task or does what was held back, and blocks as Launch does.
// With always, it first stores that answer, and is ErrLaunch if it cannot.
// Only the first answer counts; any other is ErrWrongState.
func (t *Task) Approve(approvalID string, always bool) error {
	s := t.state.Load()
	err := s.checkAsks(approvalID)
	if err != nil {
		return err
	}
	if remember := s.snapshot.Approval.Remember; always && remember != nil {
		if err := remember(); err != nil {
			return fmt.Errorf(`%w: the answer "always" cannot be stored, so the question stays open: %w`, ErrLaunch, err)
		}
	}
	then := func() {} // what may not be done under the lock
	t.update(func(s *state) {
		err = s.checkAsks(approvalID)
		if err != nil {
			return
		}
		switch stage := s.stage.(type) {
		case awaitingApproval:
			s.stage = launching{approved: true}
			then = func() { t.launchApproved(*stage.spec) }
		case running:
			h := stage.held
			stage.held = nil
			s.stage = stage
			if signal := h.approval.Signal; signal != "" {
				then = func() { err = t.SignalForModel(signal) }
			} else {
				err = t.typeHeld(s, h)
			}
		}
	})
	then()
	return err
}

// launchApproved has no request to refuse, so a failure ends the task and is its output.
func (t *Task) launchApproved(spec Spec) {
	if err := t.launch(spec); err != nil {
		t.sink([]byte("chipd: " + err.Error() + "\r\n"))
		t.update(func(s *state) { s.finishUnlaunched(ReasonInterrupted) })
		t.endUnlaunched()
	}
}

// Refuse cancels a task that waits to be launched, or drops what a running
// one holds. A stale id is ErrWrongState.
func (t *Task) Refuse(approvalID string) error { return t.decline(approvalID, ReasonCancelled) }

func (t *Task) decline(approvalID string, reason Reason) (err error) {
	unlaunched := false
	t.update(func(s *state) {
		err = s.checkAsks(approvalID)
		if err != nil {
			return
		}
		switch s.stage.(type) {
		case awaitingApproval:
			s.finishUnlaunched(reason)
			unlaunched = true
		case running:
			s.dropHeld(reason == ReasonCancelled)
		}
	})
	if unlaunched {
		t.endUnlaunched()
	}
	return err
}

// AwaitAnswer blocks until the task has no open question, and has been launched
// if that was the question. It reports false if the context ends first.
func (t *Task) AwaitAnswer(ctx context.Context) bool {
	return t.await(ctx.Done(), func(s *state) bool {
		_, launches := s.stage.(launching)
		return s.snapshot.Approval == nil && !launches
	})
}

func (s *state) checkAsks(approvalID string) error {
	if a := s.snapshot.Approval; a == nil || a.ID != approvalID {
		return fmt.Errorf("%w: task %q does not wait for the approval %.80q; it was answered, or has lapsed", ErrWrongState, s.id, approvalID)
	}
	return nil
}
