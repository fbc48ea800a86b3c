package pane

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/chipd/chipd/cmd/chipd/internal/draw"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

const bold, faint = "1", "2"

// lines takes the board's latest chips, and returns all rows of the screen.
func (p *pane) lines(cols, rows int) []string {
	before := p.place()
	var trouble error
	if p.chats, trouble = p.board.latest(); p.place() < 0 {
		p.choose(before)
	}
	cols = max(cols-1, 8) // short of the last column, where a terminal would wrap
	foot := []string{draw.Styled(faint, fitted(p.hints(), cols))}
	switch {
	case p.dialog != nil:
		foot = p.dialog.lines(cols, rows)
	case p.notice != "":
		foot = []string{fitted(p.notice, cols)}
	}
	room := max(rows-len(foot), 0)
	list, selected := p.list(cols)
	if trouble != nil {
		list, selected = wrapped(trouble.Error(), cols), 0
	}
	list = list[min(max(selected+2-room, 0), selected):] // with the line below it, which may be its note
	list = list[:min(len(list), room)]
	return slices.Concat(list, make([]string, room-len(list)), foot)
}

// list also returns the index of the selected chip's line.
func (p *pane) list(cols int) (lines []string, selected int) {
	for _, chat := range p.chats {
		lines = append(lines, draw.Styled(bold, fitted(cmp.Or(chat.Title, chat.ChatID), cols)))
		for _, chip := range chat.Chips {
			mark := "  "
			if chip.TaskID == p.selected {
				mark, selected = "> ", len(lines)
			}
			lines = append(lines, mark+draw.Row(chip, cols-len(mark), false))
			if chip.Note != "" {
				lines = append(lines, draw.Styled(faint, fitted("    "+chip.Note, cols)))
			}
		}
	}
	if lines == nil {
		return wrapped("No chips in "+p.Guest.Dir+".", cols), 0
	}
	return lines, selected
}

// hints names the keys that apply to the selected chip.
func (p *pane) hints() string {
	var hints []string
	if i := p.place(); i >= 0 {
		hints = hintsFor(p.chips()[i])
	}
	return strings.Join(append(hints, "q quit"), "  ")
}

func hintsFor(chip wire.Chip) (hints []string) {
	switch {
	case chip.Approval != nil:
		hints = append(hints, "a approve")
	case chip.Prompt != nil:
		hints = append(hints, "a answer")
	}
	if chip.Action.Kind == "cancel" {
		return append(hints, "c cancel", "o open", "↑↓ choose")
	}
	return append(hints, "d dismiss", "o open", "↑↓ choose")
}

// fitted makes any text one harmless line.
func fitted(text string, cols int) string {
	return runewidth.Truncate(strings.ReplaceAll(escape.Invisible(text), "\n", " "), cols, "…")
}

// wrapped makes any text harmless lines. A line that goes on keeps its indent, so that no command passes for our words.
func wrapped(text string, cols int) (lines []string) {
	for line := range strings.SplitSeq(escape.Invisible(text), "\n") {
		body := strings.TrimPrefix(line, "    ")
		indent := line[:len(line)-len(body)]
		for part := range strings.SplitSeq(runewidth.Wrap(strings.ReplaceAll(body, "\t", "    "), cols-len(indent)), "\n") {
			lines = append(lines, indent+part)
		}
	}
	return lines
}
