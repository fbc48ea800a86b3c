package pane

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/draw"
	"github.com/chipd/chipd/internal/wire"
)

// maxAnswer is in bytes; further keys are dropped.
const maxAnswer = 64 << 10

// answer is a line for a chip's prompt. A secret one is never drawn, not even its length.
type answer struct {
	chip  wire.Chip
	typed string
}

func (a *answer) lines(cols, _ int) []string {
	question, hints := draw.Question(a.chip, cols), "Enter sends  Ctrl-D ends the input  Esc goes back"
	if a.chip.Prompt.Secret {
		hints = "Typing is hidden  " + hints
	} else {
		question += runewidth.TruncatePrefix(a.typed, cols-runewidth.StringWidth(question)-1, "…")
	}
	return []string{question + "▏", draw.Styled(faint, fitted(hints, cols))}
}

func (a *answer) press(key string) (over bool, method string, params any) {
	input := wire.InputParams{TaskID: a.chip.TaskID, PromptID: a.chip.Prompt.ID, Secret: a.chip.Prompt.Secret, Text: a.typed}
	switch first, _ := utf8.DecodeRuneInString(key); {
	case key == keyEscape || key == keyInterrupt:
		return true, "", nil
	case key == keyEnter:
		input.Text += keyEnter
		return true, "task/input", input
	case key == keyEndOfFile:
		input.EOF = true
		return true, "task/input", input
	case key == keyBackspace:
		_, size := utf8.DecodeLastRuneInString(a.typed)
		a.typed = a.typed[:len(a.typed)-size]
	case key == keyEraseLine:
		a.typed = ""
	case !unicode.IsControl(first) && len(a.typed) < maxAnswer:
		a.typed += key
	}
	return false, "", nil
}

// approval shows the guard's whole question, which scrolls if the window is too small.
type approval struct {
	chip     wire.Chip
	question string
	top      int // the first of its lines that is shown
}

func newApproval(chip wire.Chip) *approval {
	return &approval{chip: chip, question: client.Question(wire.Task{Command: chip.Label, Prompt: chip.Prompt, Approval: chip.Approval})}
}

func (a *approval) lines(cols, rows int) []string {
	hints := "y yes  n no"
	if client.OffersChat(a.chip.Approval) {
		hints += "  t this chat"
	}
	if a.chip.Approval.Always != "" {
		hints += "  w always"
	}
	lines := wrapped(a.question, cols)
	hidden := max(len(lines)-max(rows-1, 1), 0)
	a.top = max(min(a.top, hidden), 0)
	if hidden > 0 {
		hints = fmt.Sprintf("↑↓ %d more lines  %s", hidden, hints)
	}
	return append(lines[a.top:len(lines)-hidden+a.top], draw.Styled(bold, fitted(hints+"  Esc goes back", cols)))
}

func (a *approval) press(key string) (over bool, method string, params any) {
	answer := wire.ApproveParams{TaskID: a.chip.TaskID, ApprovalID: a.chip.Approval.ID, Refuse: key == "n", Always: key == "w", ForChat: key == "t"}
	switch {
	case key == "y" || answer.Refuse || answer.Always && a.chip.Approval.Always != "" || answer.ForChat && client.OffersChat(a.chip.Approval):
		return true, "task/approve", answer
	case key == keyUp:
		a.top--
	case key == keyDown:
		a.top++
	}
	return key == keyEscape || key == keyInterrupt, "", nil
}
