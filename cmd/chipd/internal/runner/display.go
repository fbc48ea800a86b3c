package runner

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/chipd/chipd/cmd/chipd/internal/draw"
	"github.com/chipd/chipd/internal/wire"
)

// display draws chips: in place on a terminal, else a line for each change.
type display struct {
	out  *os.File
	live bool

	states   []string // the chips as last shown, without what only ticks
	prompt   string   // the id of the prompt that was last shown
	question string   // what stands before the cursor
	height   int      // rows between the first chip and the cursor
}

func newDisplay(out *os.File, mayRedraw bool) *display {
	live := mayRedraw && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &display{out: out, live: live}
}

// show draws the chips, and below them the prompt that the person is asked.
func (d *display) show(chips []wire.Chip, asking *wire.Chip) {
	states := make([]string, len(chips))
	for i, chip := range chips {
		states[i] = draw.Line(chip)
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

// echoed accounts for a line that the terminal has echoed, with its Enter.
func (d *display) echoed(text string) {
	cols, _ := draw.Size(d.out)
	d.height += 1 + max(runewidth.StringWidth(d.question+text)-1, 0)/cols
	d.prompt, d.question = "", ""
}

func (d *display) redraw(chips []wire.Chip, asking *wire.Chip) {
	rows := d.rows(chips, asking)
	d.question = ""
	if asking != nil {
		cols, _ := draw.Size(d.out)
		d.question = draw.Question(*asking, cols)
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
	cols, height := draw.Size(d.out)
	// Rows that have scrolled away cannot be redrawn, so finished chips make room.
	if room := max(height-2, 1); len(chips) > room && slices.ContainsFunc(chips, isWorking) {
		chips = slices.DeleteFunc(slices.Clone(chips), func(chip wire.Chip) bool { return !isWorking(chip) })
		chips = chips[:min(len(chips), room)]
	}
	for _, chip := range chips {
		if asking != nil && asking.TaskID == chip.TaskID {
			chip.Prompt = nil // it stands below
		}
		// Nothing is redrawn for the clock's sake while the person types, and the last column stays free.
		rows = append(rows, "\x1b[K"+draw.Row(chip, cols-1, asking != nil)+"\n")
	}
	return rows
}

func isWorking(chip wire.Chip) bool { return chip.Status == "working" }
