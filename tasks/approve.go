package tasks

import (
	"crypto/rand"
	"fmt"
	"slices"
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

	// Remember, if not nil, stores the answer "always". It may block.
	Remember func() error
}

// awaitingApproval has a chip, and no process until a person says yes.
type awaitingApproval struct {
	spec     *Spec
	approval *Approval
}

func (a awaitingApproval) describe(s *Snapshot) { s.Phase, s.Approval = WaitingForApproval, a.approval }

// heldInput is text that is typed only if a person says yes.
type heldInput struct {
	input    Input
	approval *Approval
}

// AskToLaunch takes the place of Launch. The task is listed with a chip, and
// waits for Approve, a cancel, or ten minutes. After an error there is no such
// task, and its reading needs no Done.
func (t *Task) AskToLaunch(shell string, approval Approval) error {
	if err := t.open(&approval); err != nil {
		t.Discard()
		return err
	}
	t.update(func(s *state) {
		if stage, is := s.stage.(created); is {
			spec := *stage.spec
			spec.Shell = shell
			s.stage = awaitingApproval{&spec, &approval}
			s.delivery.showChip()
		}
	})
	t.trimChat()
	return nil
}

// AskToType holds the input back until Approve. It replaces input that was held
// before, and is not typed if anyone types first, or the prompt that it answers ends.
func (t *Task) AskToType(in Input, approval Approval) (err error) {
	approval.Input = true
	if err := t.open(&approval); err != nil {
		return err
	}
	t.update(func(s *state) {
		stage, is := s.stage.(running)
		if !is {
			err = errNoProcess(s, "typed into")
			return
		}
		if stage.prompt != nil {
			in.PromptID = stage.prompt.ID
		}
		stage.held, stage.inputDropped = &heldInput{in, &approval}, false
		s.stage = stage
		s.delivery.showChip()
	})
	return err
}

// open gives a question its id and its time limit.
func (t *Task) open(approval *Approval) error {
	asked := len(approval.Command) + len(approval.Always)
	for _, other := range t.manager.registry.tasksOf(t.chatID) {
		if a := other.Snapshot().Approval; a != nil {
			asked += len(a.Command) + len(a.Always)
		}
	}
	if asked > maxAskedBytes {
		return fmt.Errorf("%w: the user would have %d bytes to approve in this chat, and at most %d are allowed", ErrLimit, asked, maxAskedBytes)
	}
	id := "a" + strings.ToLower(rand.Text()[:9])
	approval.ID = id
	time.AfterFunc(approvalPatience, func() { _ = t.decline(id, ReasonTimedOut) }) // fails if it was answered
	return nil
}

// Approve launches the task or types the held input, and blocks as Launch does.
// With always, it first stores that answer, and changes nothing if it cannot.
// Only the first answer counts; any other is ErrWrongState.
func (t *Task) Approve(approvalID string, always bool) error {
	s := t.state.Load()
	err := s.checkAsks(approvalID)
	if err == nil && always && s.snapshot.Approval.Remember != nil {
		err = s.snapshot.Approval.Remember()
	}
	if err != nil {
		return err
	}
	var spec *Spec
	t.update(func(s *state) {
		err = s.checkAsks(approvalID)
		if err != nil {
			return
		}
		switch stage := s.stage.(type) {
		case awaitingApproval:
			spec, s.stage = stage.spec, launching{approved: true}
		case running:
			err = t.typeHeld(s, stage)
		}
	})
	if spec != nil {
		t.launchApproved(*spec)
	}
	return err
}

// typeHeld needs t.changing.
func (t *Task) typeHeld(s *state, stage running) error {
	err := fmt.Errorf("%w: task %q now asks for a secret", ErrWrongState, t.id)
	if !stage.terminal.HidesInput() {
		err = t.typeIn(s, stage.held.input)
	}
	stage = s.stage.(running)
	stage.held, stage.inputDropped = nil, err != nil
	s.stage = stage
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

// Refuse cancels a task that waits to be launched, or drops the input that a
// running one holds. A stale id is ErrWrongState.
func (t *Task) Refuse(approvalID string) error { return t.decline(approvalID, ReasonCancelled) }

func (t *Task) decline(approvalID string, reason Reason) (err error) {
	unlaunched := false
	t.update(func(s *state) {
		err = s.checkAsks(approvalID)
		if err != nil {
			return
		}
		switch stage := s.stage.(type) {
		case awaitingApproval:
			s.finishUnlaunched(reason)
			unlaunched = true
		case running:
			stage.dropHeld()
			s.stage = stage
		}
	})
	if unlaunched {
		t.endUnlaunched()
	}
	return err
}

func (r *running) dropHeld() {
	if r.held != nil {
		r.held, r.inputDropped = nil, true
	}
}

func (s *state) checkAsks(approvalID string) error {
	if a := s.snapshot.Approval; a == nil || a.ID != approvalID {
		return fmt.Errorf("%w: task %q does not wait for the approval %.80q; it was answered, or has lapsed", ErrWrongState, s.id, approvalID)
	}
	return nil
}

// Confinement tells whether the task runs in a sandbox, and what it was granted beyond that.
func (t *Task) Confinement() (sandboxed bool, grants []string) {
	return t.sandboxed, slices.Clone(t.grants)
}
