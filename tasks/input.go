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
	t.update(func(s *state) {
		switch {
		case finished(s):
			err = errFinished(s, "typed into")
		case in.PromptID != "" && (s.Prompt == nil || s.Prompt.ID != in.PromptID):
			err = fmt.Errorf("%w: the prompt %.80q has ended", ErrWrongState, in.PromptID)
		case in.Text != "" || in.EOF:
			if err = t.typeIn(in, s.Prompt); err == nil {
				s.Prompt = nil
			}
		}
	})
	return err
}

func (t *Task) typeIn(in Input, open *Prompt) error {
	// A password prompt that has only just given up has turned echo on again.
	hidden := t.terminal.HidesInput() || open != nil && open.Secret
	if t.output.typed(in, hidden, func() error { return t.terminal.Type(in.Text, in.EOF) }) != nil {
		return fmt.Errorf("%w: %d more bytes would leave over %d waiting to be read by the task", ErrLimit, len(in.Text), MaxInputBytes)
	}
	return nil
}

// WantsSecret reports whether the terminal is set to take a password, even if
// no prompt has been reported yet.
func (t *Task) WantsSecret() bool {
	return !finished(t.state.Load()) && t.terminal.HidesInput()
}

// Resize sets the terminal's size. It does nothing once the task has finished.
func (t *Task) Resize(cols, rows int) {
	if t.output.resize(cols, rows) {
		t.terminal.Resize(cols, rows)
	}
}
