package tasks

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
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
	// Keepable are the needs that the answer "for this chat" adds to the chat's Grants.
	Keepable []string
	// Reconsider, if not nil, is called on a yes, since the rules may have changed
	// meanwhile. It returns the task's sandbox, or why it must not start. It may block.
	Reconsider func() (*sandbox.Profile, error)
}

// Yes says how far an approval reaches beyond its own task.
type Yes struct{ Always, ForChat bool }

// proposal is what is done to a running task only if a person says yes.
type proposal struct {
	approval *Approval
	input    Input // unless the approval is for a signal
}

// Dropped is a question about a running task that has closed without effect.
type Dropped struct {
	*Approval
	Refused bool   // else it lapsed
	Message string // what the person said as they refused
}

// AskToLaunch takes the place of Launch. The task is listed with a chip, and
// waits for Approve, a cancel, or ten minutes. After an error there is no such
// task, and its reading needs no Done.
func (t *Task) AskToLaunch(shell string, env []string, approval Approval) error {
	if err := t.admitApproval(&approval); err != nil {
		t.Discard()
		return err
	}
	t.setEnvironment(shell, env)
	t.update(func(s *state) { s.askToLaunch(&approval) })
	t.trimChat()
	return nil
}

// AskToType holds the input back until Approve. It is dropped if anyone types
// first, or the prompt that it answers or the task ends.
func (t *Task) AskToType(in Input, approval Approval) error {
	if t.piped {
		return t.errPiped()
	}
	approval.Input = true
	if prompt := t.Snapshot().Prompt; prompt != nil {
		in.PromptID = prompt.ID
	}
	return t.propose(proposal{&approval, in}, "typed into")
}

// AskToSignal holds the model's signal back until Approve.
func (t *Task) AskToSignal(signal Signal, approval Approval) error {
	approval.Signal = signal
	return t.propose(proposal{approval: &approval}, "signalled")
}

// propose never replaces an open question, since a person may be about to answer that.
func (t *Task) propose(p proposal, verb string) (err error) {
	if err := t.admitApproval(p.approval); err != nil {
		return err
	}
	t.update(func(s *state) {
		switch stage, is := s.stage.(running); {
		case !is:
			err = errNoProcess(s, verb)
		case stage.proposal != nil:
			err = fmt.Errorf("%w: the user has yet to answer an earlier question about task %q", ErrWrongState, t.id)
		default:
			s.changeRunning(func(stage *running) { stage.proposal, s.dropped = &p, nil })
			s.delivery.showChip()
		}
	})
	return err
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
		t.approvalTimer = time.AfterFunc(approvalPatience, func() { _ = t.decline(open.ID, Outcome{Reason: ReasonTimedOut}) }) // fails if it was just answered
	}
}

// Approve launches the task or does what was proposed, and blocks as Launch does.
// With Always, it first stores that answer, and is ErrLaunch if it cannot.
// Only the first answer counts; any other is ErrWrongState.
func (t *Task) Approve(approvalID string, yes Yes) error {
	s := t.state.Load()
	err := s.checkAsks(approvalID)
	if err != nil {
		return err
	}
	approval := s.snapshot.Approval
	var profile *sandbox.Profile
	if approval.Reconsider != nil {
		if profile, err = approval.Reconsider(); err != nil {
			return t.decline(approvalID, Outcome{Reason: ReasonInterrupted, Why: err.Error()})
		}
	}
	if yes.Always && approval.Remember != nil {
		if err := approval.Remember(); err != nil {
			return fmt.Errorf(`%w: the answer "always" cannot be stored, so the question stays open: %w`, ErrLaunch, err)
		}
	}
	then := func() {} // what may not be done under the lock
	t.update(func(s *state) {
		err = s.checkAsks(approvalID)
		if err != nil {
			return
		}
		if spec := s.beginLaunch(true); spec != nil {
			then = func() { t.launchApproved(*spec, profile, approval, yes) }
		} else if p := s.takeProposal(); p.approval.Signal != "" {
			then = func() { err = t.Signal(p.approval.Signal, true) }
		} else {
			err = t.typeApproved(s, p)
		}
	})
	then()
	return err
}

// launchApproved has no request to refuse, so a failure ends the task and is its output.
func (t *Task) launchApproved(spec Spec, profile *sandbox.Profile, approval *Approval, yes Yes) {
	if approval.Reconsider != nil {
		spec.Sandbox = profile
	}
	if yes.ForChat {
		t.manager.registry.changeGrants(t.chatID, approval.Keepable, approval.Keepable)
	}
	if err := t.launch(spec); err != nil {
		t.sink([]byte("chipd: " + err.Error() + "\r\n"))
		t.update(func(s *state) { s.neverRun(Outcome{Reason: ReasonInterrupted}) })
	}
}

// typeApproved needs t.changing, and a running task.
func (t *Task) typeApproved(s *state, p *proposal) error {
	err := fmt.Errorf("%w: task %q now asks for a secret", ErrWrongState, t.id)
	if !s.running().terminal.HidesInput() {
		err = t.typeIn(s, p.input)
	}
	if err != nil {
		s.dropped = &Dropped{Approval: p.approval}
	}
	return err
}

// Refuse cancels a task that waits to be launched, or drops what was proposed
// for a running one. The message is for the model. A stale id is ErrWrongState.
func (t *Task) Refuse(approvalID, message string) error {
	return t.decline(approvalID, Outcome{Reason: ReasonCancelled, Why: message})
}

func (t *Task) decline(approvalID string, outcome Outcome) (err error) {
	outcome.Why = Mask(t.toMask(nil), strings.TrimSpace(outcome.Why))
	t.update(func(s *state) {
		if err = s.checkAsks(approvalID); err == nil {
			s.neverRun(outcome)
			s.dropProposal(outcome.Reason == ReasonCancelled, outcome.Why)
		}
	})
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

// takeProposal closes a running task's question, and returns it; nil if it has none.
func (s *state) takeProposal() (p *proposal) {
	s.changeRunning(func(stage *running) { p, stage.proposal = stage.proposal, nil })
	return p
}

func (s *state) dropProposal(refused bool, message string) {
	if p := s.takeProposal(); p != nil {
		s.dropped = &Dropped{p.approval, refused, message}
	}
}

// dropStaleProposal follows each change. It drops what was proposed for a task that
// no longer runs, or for a prompt that has ended.
func (s *state) dropStaleProposal(old *state) {
	was := old.running()
	is, runs := s.stage.(running)
	switch {
	case was.proposal != nil && !runs:
		s.dropped = &Dropped{Approval: was.proposal.approval}
	case is.proposal == nil || is.proposal.input.PromptID == "":
	case is.guess.Prompt == nil || is.guess.Prompt.ID != is.proposal.input.PromptID:
		s.dropProposal(false, "")
	}
}
