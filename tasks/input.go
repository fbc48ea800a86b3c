package tasks

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/chipd/chipd/internal/lazy"
)

// Input is what to type into a task.
type Input struct {
	Text     string
	EOF      bool   // end-of-file follows the text
	Secret   bool   // mask the text from now on; implied at a prompt that asks for a secret
	Paste    bool   // paste several lines as one, if the program has asked for that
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
	case t.piped:
		return t.errPiped()
	case in.PromptID != "" && (prompt == nil || prompt.ID != in.PromptID):
		return fmt.Errorf("%w: the prompt %.80q has ended", ErrWrongState, in.PromptID)
	case in.Text == "" && !in.EOF:
		return nil
	}
	// A password prompt that has only just given up has turned echo on again.
	in.Secret = in.Secret || prompt != nil && prompt.Secret
	keys := in.Text
	if in.Paste && t.output.wantsPaste() {
		keys = pasted(keys)
	}
	err := t.output.typed(in, p.terminal.HidesInput(), func() error { return p.terminal.Type(keys, in.EOF) })
	if err != nil {
		return fmt.Errorf("%w: %d more bytes would leave over %d waiting to be read by the task", ErrLimit, len(in.Text), MaxInputBytes)
	}
	s.endPrompt()
	s.dropProposal(false, "")
	return nil
}

func (s *state) endPrompt() { s.changeRunning(func(stage *running) { stage.guess.Prompt = nil }) }

func (t *Task) errPiped() error {
	return fmt.Errorf("%w: task %q was started without a terminal, and takes no input", ErrWrongState, t.id)
}

// spoiledByTyping matches what a prompt would indent again or complete: a block
// after a colon, a string of several lines, or a tab.
var spoiledByTyping = lazy.Regexp(`: *(#[^\r]*)?\r+ |"""|'''|\t`)

// pasted marks such lines as one paste, and presses a last Enter after it. Others
// stay as they are, since gdb and its like take a paste for one command, and so
// does text with other control characters, which is keys.
func pasted(text string) string {
	body, entered := strings.CutSuffix(text, "\r")
	lastLine := strings.LastIndexByte(strings.TrimRight(body, "\r"), '\r') + 1
	if lastLine == 0 || !spoiledByTyping().MatchString(body) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\r' && r != '\t' }) {
		return text
	}
	if !entered {
		return "\x1b[200~" + body + "\x1b[201~"
	}
	if indented := strings.IndexAny(body[lastLine:], " \t") == 0; indented && !strings.HasSuffix(body, "\r") {
		body += "\r" // or Enter would only go on with the block
	}
	return "\x1b[200~" + body + "\x1b[201~\r"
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
