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

const (
	frameInterval = 100 * time.Millisecond
	leastDetail   = 10 // columns; less of it is only noise
)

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

	states   []string // the chips as last shown, without what only ticks
	prompt   string   // the id of the prompt that was last shown
	question string   // what stands before the cursor
	height   int      // rows between the first chip and the cursor
}

func newDisplay(out *os.File, mayRedraw bool) *display {
	live := mayRedraw && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &display{out: out, live: live, colour: os.Getenv("NO_COLOR") == ""}
}

// show draws the chips, and below them the prompt that the person is asked.
func (d *display) show(chips []wire.Chip, asking *wire.Chip) {
	states := make([]string, len(chips))
	for i, chip := range chips {
		states[i] = glyphs[chip.Icon] + " " + chip.Label + state(chip) + asked(chip)
	}
	prompt := ""
	if asking != nil {
		prompt = asking.Prompt.ID
	}
	switch {
	case !d.live:
		for i, line := range states {
			// A second question may read like the first.
			askedAgain := prompt != "" && prompt != d.prompt && chips[i].TaskID == asking.TaskID
			if i >= len(d.states) || line != d.states[i] || askedAgain {
				fmt.Fprintln(d.out, line)
			}
		}
	case prompt == "" || prompt != d.prompt:
		d.redraw(chips, asking)
	case !slices.Equal(states, d.states):
		d.redrawAboveQuestion(chips, asking)
	}
	d.states, d.prompt = states, prompt
}

func state(chip wire.Chip) string {
	text := " · " + chip.Description
	if chip.Icon == "ready" && !strings.Contains(text, chip.URL) {
		text += " · " + chip.URL
	}
	return text
}

func asked(chip wire.Chip) string {
	if chip.Prompt == nil || chip.Prompt.Text == "" {
		return ""
	}
	return " · " + oneLine(chip.Prompt.Text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// echoed accounts for a line that the terminal has echoed, with its Enter.
func (d *display) echoed(text string) {
	cols, _ := d.size()
	d.height += 1 + max(runewidth.StringWidth(d.question+text)-1, 0)/cols
	d.prompt, d.question = "", ""
}

func (d *display) size() (cols, rows int) {
	cols, rows, _ = term.GetSize(int(d.out.Fd())) // zero if the terminal has no size
	return cmp.Or(cols, 80), cmp.Or(rows, 24)
}

func (d *display) redraw(chips []wire.Chip, asking *wire.Chip) {
	rows := d.rows(chips, asking)
	d.question = ""
	if asking != nil {
		// The end of a question says how to answer it.
		cols, _ := d.size()
		d.question = runewidth.TruncatePrefix(cmp.Or(oneLine(asking.Prompt.Text), asking.Label+" >"), cols*3/4, "…") + " "
	}
	fmt.Fprint(d.out, d.toFirstRow()+strings.Join(rows, "")+"\x1b[J"+d.question)
	d.height = len(rows)
}

// redrawAboveQuestion spares what is being typed, if the chips still fit above it.
func (d *display) redrawAboveQuestion(chips []wire.Chip, asking *wire.Chip) {
	const saveCursor, restoreCursor = "\x1b7", "\x1b8"
	if rows := d.rows(chips, asking); len(rows) == d.height {
		fmt.Fprint(d.out, saveCursor+d.toFirstRow()+strings.Join(rows, "")+restoreCursor)
	} else {
		d.redraw(chips, asking)
	}
}

func (d *display) toFirstRow() string {
	if d.height == 0 {
		return "\r"
	}
	return fmt.Sprintf("\r\x1b[%dA", d.height)
}

// rows returns a row for each chip that there is room for.
func (d *display) rows(chips []wire.Chip, asking *wire.Chip) (rows []string) {
	cols, height := d.size()
	// Rows that have scrolled away cannot be redrawn, so finished chips make room.
	if room := max(height-2, 1); len(chips) > room && slices.ContainsFunc(chips, isWorking) {
		chips = slices.DeleteFunc(slices.Clone(chips), func(chip wire.Chip) bool { return !isWorking(chip) })
		chips = chips[:min(len(chips), room)]
	}
	width := cols - 3 // beside the glyph, and short of the last column
	for _, chip := range chips {
		// In a narrow window the label gives way to the state.
		text := runewidth.Truncate(chip.Label, max(width-runewidth.StringWidth(state(chip)), width/4), "…") + state(chip)
		if asking == nil || asking.TaskID != chip.TaskID {
			text += asked(chip)
		}
		// Nothing is redrawn for the clock's sake while the person types.
		if more := detail(chip); (asking == nil || !isWorking(chip)) && width-runewidth.StringWidth(text) >= min(runewidth.StringWidth(more), leastDetail) {
			text += more
		}
		rows = append(rows, "\x1b[K"+d.glyph(chip)+" "+runewidth.Truncate(text, width, "…")+"\n")
	}
	return rows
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
