package screen

import "bytes"

// maxHeld limits both a run of blank lines and a run of blanks held back from
// one row to the next. Longer runs are shortened to it.
const maxHeld = 64 << 10

// transcript joins rows into lines of text. Blanks and blank lines are held
// back until text follows them.
type transcript struct {
	out []byte

	open       bool   // the last row wrapped
	hasText    bool   // part of the open line has gone to out
	blanks     []byte // held from the open line
	blankLines int
	scratch    []byte
}

// fork returns a transcript that goes on from here into out and leaves t alone.
func (t *transcript) fork(out []byte) transcript {
	f := *t
	f.out, f.blanks = out, bytes.Clone(t.blanks)
	return f
}

func (t *transcript) addRow(r *row) {
	all := r.text(&t.scratch)
	text := trimBlanks(all)
	if len(text) > 0 {
		for ; t.blankLines > 0; t.blankLines-- {
			t.out = append(t.out, '\n')
		}
		if len(t.blanks) > 0 {
			t.out = append(t.out, t.blanks...)
			t.blanks = t.blanks[:0]
		}
		t.out = append(t.out, text...)
		t.hasText = true
	}
	t.open = true
	if !r.wraps {
		t.endLine()
	} else if blanks := all[len(text):]; len(blanks) > 0 {
		t.blanks = append(t.blanks, blanks[:min(len(blanks), maxHeld-len(t.blanks))]...)
	}
}

// addGrid adds the rows up to the last with text, and ends the line.
func (t *transcript) addGrid(g *grid) {
	for y := range g.usedRows() {
		t.addRow(g.peek(y))
	}
	t.endLine()
}

// endLine ends the open line, if there is one.
func (t *transcript) endLine() {
	if t.hasText {
		t.out = append(t.out, '\n')
	} else if t.open && t.blankLines < maxHeld {
		t.blankLines++
	}
	t.open, t.hasText, t.blanks = false, false, t.blanks[:0]
}

func trimBlanks(p []byte) []byte {
	n := len(p)
	for n > 0 && (p[n-1] == ' ' || p[n-1] == '\t') {
		n--
	}
	return p[:n]
}
