package runner

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/chipd/chipd/internal/wire"
)

const frameInterval = 100 * time.Millisecond

var (
	spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	glyphs  = map[string]string{"spinner": "…", "ready": "●", "input": "?", "check": "✓", "error": "✗", "cancelled": "⊘"}
	colours = map[string]string{"spinner": "36", "ready": "32", "input": "33", "check": "32", "error": "31", "cancelled": "2"}
)

// display draws chips: in place on a terminal, else a line for each change.
// The server has made their texts one line each, without control characters.
type display struct {
	out    *os.File
	live   bool
	colour bool

	states []string // the chips as last shown, without what only ticks
	prompt string   // the id of the prompt that was last shown
	height int      // rows between the first chip and the cursor
}

func newDisplay(out *os.File, mayRedraw bool) *display {
	live := mayRedraw && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &display{out: out, live: live, colour: os.Getenv("NO_COLOR") == ""}
}

// show draws the chips, and below them the prompt that the person is asked.
func (d *display) show(chips []wire.Chip, asking *wire.Chip) {
	states := make([]string, len(chips))
	for i, chip := range chips {
		states[i] = glyphs[chip.Icon] + " " + state(chip)
	}
	prompt := ""
	if asking != nil {
		prompt = asking.Prompt.ID
	}
	switch {
	case !d.live:
		for i, line := range states {
			if i >= len(d.states) || line != d.states[i] {
				fmt.Fprintln(d.out, line)
			}
		}
	case prompt == "" || prompt != d.prompt || !slices.Equal(states, d.states): // a redraw would wipe what is being typed
		d.redraw(chips, asking)
	}
	d.states, d.prompt = states, prompt
}

func state(chip wire.Chip) string {
	text := chip.Label + " · " + chip.Description
	if chip.Icon == "ready" && chip.URL != "" && !strings.Contains(text, chip.URL) {
		text += " · " + chip.URL
	}
	if chip.Prompt != nil && chip.Prompt.Text != "" {
		text += " · " + strings.Join(strings.Fields(chip.Prompt.Text), " ")
	}
	return text
}

// enterPressed accounts for the new line that the terminal has echoed.
func (d *display) enterPressed() {
	d.height++
	d.prompt = ""
}

func (d *display) redraw(chips []wire.Chip, asking *wire.Chip) {
	cols, rows, _ := term.GetSize(int(d.out.Fd())) // zero if the terminal has no size
	cols, rows = cmp.Or(cols, 80), cmp.Or(rows, 24)
	// Rows that have scrolled away cannot be redrawn, so finished chips make room.
	if room := max(rows-2, 1); len(chips) > room && slices.ContainsFunc(chips, isWorking) {
		chips = slices.DeleteFunc(slices.Clone(chips), func(chip wire.Chip) bool { return !isWorking(chip) })
		chips = chips[:min(len(chips), room)]
	}
	frame := "\r"
	if d.height > 0 {
		frame += fmt.Sprintf("\x1b[%dA", d.height)
	}
	for _, chip := range chips {
		frame += "\x1b[K" + d.glyph(chip) + " " + runewidth.Truncate(state(chip)+detail(chip), cols-3, "…") + "\n"
	}
	frame += "\x1b[J"
	if asking != nil {
		question := strings.Join(strings.Fields(asking.Prompt.Text), " ")
		frame += runewidth.Truncate(cmp.Or(question, asking.Label+" >"), cols*2/3, "…") + " "
	}
	d.height = len(chips)
	fmt.Fprint(d.out, frame)
}

func isWorking(chip wire.Chip) bool { return chip.Status == "working" }

func (d *display) glyph(chip wire.Chip) string {
	glyph := glyphs[chip.Icon]
	if chip.Icon == "spinner" {
		glyph = string(spinner[int(time.Since(chip.StartedAt).Abs()/frameInterval)%len(spinner)])
	}
	if !d.colour {
		return glyph
	}
	return "\x1b[" + colours[chip.Icon] + "m" + glyph + "\x1b[m"
}

// detail is what changes too often to be worth a line of its own.
func detail(chip wire.Chip) string {
	if !isWorking(chip) {
		return " · " + chip.EndedAt.Sub(chip.StartedAt).Round(time.Millisecond).String()
	}
	text := " · " + time.Since(chip.StartedAt).Truncate(time.Second).String()
	if chip.Icon == "spinner" && chip.LastLine != "" {
		text += " · " + chip.LastLine
	}
	return text
}
