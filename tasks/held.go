package tasks

import "fmt"

// held is what is done to a running task only if a person says yes.
type held struct {
	approval *Approval
	input    Input // unless the approval is for a signal
}

// Dropped is a question about a running task that has closed without effect.
type Dropped struct {
	*Approval
	Refused bool // else it lapsed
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
	return t.hold(held{&approval, in}, "typed into")
}

// AskToSignal holds the model's signal back until Approve.
func (t *Task) AskToSignal(signal Signal, approval Approval) error {
	approval.Signal = signal
	return t.hold(held{approval: &approval}, "signalled")
}

// hold never replaces an open question, since a person may be about to answer that.
func (t *Task) hold(h held, verb string) (err error) {
	if err := t.admitApproval(h.approval); err != nil {
		return err
	}
	t.update(func(s *state) {
		switch stage, is := s.stage.(running); {
		case !is:
			err = errNoProcess(s, verb)
		case stage.held != nil:
			err = fmt.Errorf("%w: the user has yet to answer an earlier question about task %q", ErrWrongState, t.id)
		default:
			stage.held = &h
			s.stage, s.dropped = stage, nil
			s.delivery.showChip()
		}
	})
	return err
}

// typeHeld needs t.changing, and a running task.
func (t *Task) typeHeld(s *state, h *held) error {
	err := fmt.Errorf("%w: task %q now asks for a secret", ErrWrongState, t.id)
	if !s.stage.(running).terminal.HidesInput() {
		err = t.typeIn(s, h.input)
	}
	if err != nil {
		s.dropped = &Dropped{Approval: h.approval}
	}
	return err
}

// dropHeld closes a running task's question, if it has one.
func (s *state) dropHeld(refused bool) {
	if stage, _ := s.stage.(running); stage.held != nil {
		s.dropped = &Dropped{stage.held.approval, refused}
		stage.held = nil
		s.stage = stage
	}
}

// dropStaleHeld follows each change. It drops what was held for a task that no
// longer runs, or for a prompt that has ended.
func (s *state) dropStaleHeld(old *state) {
	was, _ := old.stage.(running)
	is, runs := s.stage.(running)
	switch {
	case was.held != nil && !runs:
		s.dropped = &Dropped{Approval: was.held.approval}
	case is.held == nil || is.held.input.PromptID == "":
	case is.prompt == nil || is.prompt.ID != is.held.input.PromptID:
		s.dropHeld(false)
	}
}
