package tasks

import (
	"fmt"
	"strings"
)

// Input is what to type into a task.
type Input struct {
	Text     string
	EOF      bool   // end-of-file follows the text
	Secret   bool   // mask the text from now on; implied while echo is off in line mode
	PromptID string // if set, the prompt that this answers
}

func (in Input) endsLine() bool { return in.EOF || strings.ContainsAny(in.Text, "\n\r\x03\x04") }

// Input queues text to be typed, which ends the open prompt. It takes all of
// the text or none.
func (t *Task) Input(in Input) (err error) {
	t.update(func(s *state) { err = t.typeIn(s, in) })
	return err
}

// typeIn needs t.changing.
func (t *Task) typeIn(s *state, in Input) error {
	p, ok := s.process()
	prompt := s.snapshot.Prompt
	switch {
	case !ok:
		return errNoProcess(s, "typed into")
	case in.PromptID != "" && (prompt == nil || prompt.ID != in.PromptID):
		return fmt.Errorf("%w: the prompt %.80q has ended", ErrWrongState, in.PromptID)
	case in.Text == "" && !in.EOF:
		return nil
	}
	// A password prompt that has only just given up has turned echo on again.
	hidden := p.terminal.HidesInput() || prompt != nil && prompt.Secret
	err := t.output.typed(in, hidden, func() error { return p.terminal.Type(in.Text, in.EOF) })
	if err != nil {
		return fmt.Errorf("%w: %d more bytes would leave over %d waiting to be read by the task", ErrLimit, len(in.Text), MaxInputBytes)
	}
	if stage, is := s.stage.(running); is {
		stage.prompt = nil
		stage.dropHeld()
		s.stage = stage
	}
	return nil
}

// WantsSecret reports whether the terminal is set to take a password, even if
// no prompt has been reported yet.
func (t *Task) WantsSecret() bool {
	p, ok := t.state.Load().process()
	return ok && p.terminal.HidesInput()
}

// Resize sets the terminal's size. It does nothing to a task without a process.
func (t *Task) Resize(cols, rows int) {
	p, ok := t.state.Load().process()
	if ok && t.output.resize(cols, rows) {
		p.terminal.Resize(cols, rows)
	}
}
