package screen

import (
	"bytes"

	"github.com/chipd/chipd/internal/verbatim"
)

const (
	// maxHeld limits both a run of blank lines and a run of blanks held back from
	// one row to the next. Longer runs are shortened to it.
	maxHeld = 64 << 10
	// maxJoined is how much of the rows before a hard wrap is shown to JoinFunc.
	maxJoined = 4 << 10
)

// transcript joins rows into lines of text. Blanks are held back until text follows
// them or their line turns out to be written straight through, and empty lines
// until text follows them or the output ends.
type transcript struct {
	out         []byte
	lines       int // that have ended, held ones included
	differences verbatim.Differences
	joins       JoinFunc

	open       bool   // the last row wrapped
	hasText    bool   // part of the open line has gone to out
	sign       byte   // its first character other than a blank
	blanks     []byte // held from the open line
	joined     []byte // the end of its rows, if they were wrapped hard
	blankLines int
	written    int // of those, how many there are up to the last one that was written straight through

	scratch, nextScratch []byte
}

// fork returns a transcript that goes on from here into out and leaves t alone.
func (t *transcript) fork(out []byte) transcript {
	f := *t
	f.out, f.blanks, f.joined = out, bytes.Clone(t.blanks), bytes.Clone(t.joined)
	return f
}

// addRow adds row y of the grid.
func (t *transcript) addRow(g *grid, y int) {
	r := g.peek(y)
	if r.history == (history{finished: true, returns: 1}) && !r.wraps && !t.open && t.blankLines == 0 && len(r.cells) > 0 {
		// Nearly every row of a flood is such a whole line, with nothing to hold back or to note.
		t.out = append(append(t.out, r.text(&t.scratch)...), '\n')
		t.lines++
		return
	}
	all := r.text(&t.scratch)
	wraps := r.wraps || r.full && t.wrapsHard(all, g, y+1)
	ends := !wraps && r.straight()
	text := all
	if !ends {
		text = trimBlanks(all)
	}
	if len(text) > 0 {
		t.addText(text)
	}
	if blanks := all[len(text):]; len(blanks) > 0 {
		t.hold(blanks)
	}
	if r.notUTF8 {
		t.differences.NotUTF8.Add(t.lines + 1)
	}
	if r.unshown {
		t.differences.Unshown.Add(t.lines + 1)
	}
	t.open = true
	if wraps {
		return
	}
	if ends && r.returns > 1 {
		t.addReturn()
	}
	t.endLine()
	if ends {
		t.written = t.blankLines
	}
}

// wrapsHard reports whether a full row with the text goes on in row y, although a newline came between them.
func (t *transcript) wrapsHard(text []byte, g *grid, y int) bool {
	if t.joins == nil || y == len(g.ring) {
		return false
	}
	t.joined = append(append(t.joined[:0], t.joined[max(0, len(t.joined)-maxJoined):]...), text...)
	next := g.peek(y).text(&t.nextScratch)
	return len(next) > 0 && t.joins(t.joined, next)
}

func (t *transcript) hold(blanks []byte) {
	if room := maxHeld - len(t.blanks); len(blanks) > room {
		blanks = blanks[:room]
		t.differences.Unshown.Add(t.lines + 1)
	}
	t.blanks = append(t.blanks, blanks...)
}

// addText adds what was held back, and then text.
func (t *transcript) addText(text []byte) {
	if !t.hasText {
		t.hasText, t.sign = true, firstVisible(text)
	}
	if t.blankLines > 0 {
		t.addBlankLines(t.blankLines)
	}
	if len(t.blanks) > 0 {
		t.out = append(t.out, t.blanks...)
		t.blanks = t.blanks[:0]
	}
	t.out = append(t.out, text...)
}

// addBlankLines adds n of the held lines, and forgets the others.
func (t *transcript) addBlankLines(n int) {
	for range n {
		t.out = append(t.out, '\n')
	}
	t.blankLines, t.written = 0, 0
}

// addReturn notes that the open line ends in CRLF. It shows that on a line that
// starts like a change in a diff, where it may be all that changed.
func (t *transcript) addReturn() {
	t.differences.CRLF.Add(t.lines + 1)
	if t.hasText && (t.sign == '+' || t.sign == '-') {
		t.out = append(t.out, "␍"...)
	}
}

// addGrid adds the rows up to the end of the last line with text, but at least
// so many, and ends that line.
func (t *transcript) addGrid(g *grid, atLeast int) {
	used := max(g.usedRows(), atLeast)
	for y := 0; y < used || y < len(g.ring) && t.open && t.hasText; y++ {
		t.addRow(g, y)
	}
	t.endLine()
}

// endLine ends the open line, if there is one.
func (t *transcript) endLine() {
	switch {
	case t.hasText:
		t.out = append(t.out, '\n')
		t.lines++
	case t.open && t.blankLines < maxHeld:
		t.blankLines++
		t.lines++
	case t.open:
		t.differences.Unshown.Add(t.lines + 1)
	}
	t.open, t.hasText, t.blanks, t.joined = false, false, t.blanks[:0], t.joined[:0]
}

func trimBlanks(p []byte) []byte {
	n := len(p)
	for n > 0 && (p[n-1] == ' ' || p[n-1] == '\t') {
		n--
	}
	return p[:n]
}

// firstVisible returns the first byte that is no blank, or 0.
func firstVisible(p []byte) byte {
	for _, c := range p {
		if c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}
