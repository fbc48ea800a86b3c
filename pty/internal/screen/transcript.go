package screen

import "bytes"

// maxHeld limits both a run of blank lines and a run of blanks held back from
// one row to the next. Longer runs are shortened to it.
const maxHeld = 64 << 10

// transcript joins rows into lines of text. Blanks and blank lines are held
// back until text follows them, except at the end of a diff's changed line.
type transcript struct {
	out []byte

	open       bool   // the last row wrapped
	hasText    bool   // part of the open line has gone to out
	sign       byte   // its first character other than a blank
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
		t.addText(text)
	}
	if blanks := all[len(text):]; len(blanks) > 0 {
		t.blanks = append(t.blanks, blanks[:min(len(blanks), maxHeld-len(t.blanks))]...)
	}
	t.open = true
	if r.wraps {
		return
	}
	if t.hasText && r.finished && !r.redrawn {
		t.addDiffEnding(r.returned)
	}
	t.endLine()
}

// addText adds what was held back, and then text, which does not end in a blank.
func (t *transcript) addText(text []byte) {
	if !t.hasText {
		t.hasText, t.sign = true, firstVisible(text)
	}
	for ; t.blankLines > 0; t.blankLines-- {
		t.out = append(t.out, '\n')
	}
	if len(t.blanks) > 0 {
		t.out = append(t.out, t.blanks...)
		t.blanks = t.blanks[:0]
	}
	t.out = append(t.out, text...)
}

// addDiffEnding keeps the end of a line that starts like a change in a diff,
// where that end may be all that changed.
func (t *transcript) addDiffEnding(returned bool) {
	switch t.sign {
	case '+', '-':
		t.out = append(t.out, t.blanks...)
		if returned {
			t.out = append(t.out, "␍"...)
		}
	case '<', '>', '!': // without the return, which ends each header in "curl -v"
		t.out = append(t.out, t.blanks...)
	}
}

// addGrid adds the rows up to the end of the last line with text, and ends that line.
func (t *transcript) addGrid(g *grid) {
	used := g.usedRows()
	for y := 0; y < used || y < len(g.ring) && t.open && t.hasText; y++ {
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

// firstVisible returns the first byte that is no blank. There must be one.
func firstVisible(p []byte) byte {
	for p[0] == ' ' || p[0] == '\t' {
		p = p[1:]
	}
	return p[0]
}
