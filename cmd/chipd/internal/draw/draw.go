// Package draw turns chips into lines for a terminal. It adds no words to the
// server's, which has made each text one line without control characters.
package draw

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

// FrameInterval is how often a spinner turns.
const FrameInterval = 100 * time.Millisecond

const (
	leastDetail = 10 // columns; less of it is only noise
	// A summary has so many chips, each of so many columns.
	summaryChips, summaryWidth = 4, 60
)

const spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"

// look returns an icon's glyph and colour.
func look(icon string) (glyph, colour string) {
	switch icon {
	case "ready":
		return "●", "32"
	case "input":
		return "?", "33"
	case "check":
		return "✓", "32"
	case "error":
		return "✗", "31"
	case "cancelled":
		return "⊘", "2"
	}
	return "…", "36"
}

// Size returns the terminal's, or the usual one if it has none.
func Size(terminal *os.File) (cols, rows int) {
	cols, rows, _ = term.GetSize(int(terminal.Fd()))
	return cmp.Or(cols, 80), cmp.Or(rows, 24)
}

// Styled gives the text an SGR style, unless NO_COLOR is set.
func Styled(style, text string) string {
	if os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[m"
}

// Line is the chip as plain text, without what only ticks.
func Line(chip wire.Chip) string {
	glyph, _ := look(chip.Icon)
	return glyph + " " + chip.Label + state(chip) + asked(chip)
}

// Summary is one line of plain text for all the chips. Those that wait for the person or have failed come first.
func Summary(chips []wire.Chip) string {
	urgency := func(chip wire.Chip) int { return slices.Index([]string{"error", "input"}, chip.Icon) }
	chips = slices.SortedStableFunc(slices.Values(chips), func(a, b wire.Chip) int { return urgency(b) - urgency(a) })
	var parts []string
	for _, chip := range chips[:min(len(chips), summaryChips)] {
		glyph, _ := look(chip.Icon)
		parts = append(parts, glyph+" "+labelled(chip, summaryWidth))
	}
	if len(chips) > summaryChips {
		parts = append(parts, fmt.Sprint("+", len(chips)-summaryChips))
	}
	return strings.Join(parts, "   ")
}

// Row is the chip as it looks at this moment, within so many columns. With
// still, it leaves out the clock and the last line of a chip that works.
func Row(chip wire.Chip, cols int, still bool) string {
	glyph, colour := look(chip.Icon)
	if frames := []rune(spinner); chip.Icon == "spinner" {
		glyph = string(frames[int(time.Since(chip.StartedAt).Abs()/FrameInterval)%len(frames)])
	}
	width := cols - 2 // beside the glyph
	text := labelled(chip, width) + asked(chip)
	if more := detail(chip); (!still || chip.Status != "working") && width-runewidth.StringWidth(text) >= min(runewidth.StringWidth(more), leastDetail) {
		text += more
	}
	return Styled(colour, glyph) + " " + runewidth.Truncate(text, width, "…")
}

// labelled has the label give way to the state, if the width is short.
func labelled(chip wire.Chip, width int) string {
	return runewidth.Truncate(chip.Label, max(width-runewidth.StringWidth(state(chip)), width/4), "…") + state(chip)
}

// Question is what stands before the answer to a chip's prompt. It keeps the end, which says how to answer.
func Question(chip wire.Chip, cols int) string {
	return runewidth.TruncatePrefix(cmp.Or(oneLine(chip.Prompt.Text), chip.Label+" >"), cols*3/4, "…") + " "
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

// detail is what changes too often to be worth a line of its own.
func detail(chip wire.Chip) string {
	if chip.Status != "working" {
		return " · " + chip.EndedAt.Sub(chip.StartedAt).Round(time.Millisecond).String()
	}
	text := " · " + time.Since(chip.StartedAt).Truncate(time.Second).String()
	if chip.Icon == "spinner" && chip.LastLine != "" {
		text += " · " + chip.LastLine
	}
	return text
}
