package screen

import (
	"encoding/binary"
	"slices"

	"github.com/mattn/go-runewidth"
)

// widths ignores the locale: characters of ambiguous width take one column.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

// charsets says which of G0 and G1 hold the DEC line-drawing set.
type charsets struct {
	drawing [2]bool
	active  uint8
}

func (c *charsets) designate(intermediate, final byte) {
	if intermediate == '(' || intermediate == ')' {
		c.drawing[intermediate-'('] = final == '0'
	}
}

// lineDrawing is what the DEC set shows for '`' to '~'.
var lineDrawing = [...]rune{
	'◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺',
	'⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

// printASCII prints some of the printable ASCII that p starts with, and returns
// how many bytes it used. Those may include colour sequences.
func (s *Screen) printASCII(p []byte) (used int) {
	if drawing := s.charsets.drawing[s.charsets.active]; drawing || s.insert || s.noWrap {
		used = printablePrefix(p)
		s.printEach(p[:used], drawing)
		return used
	}
	if s.x == s.cols {
		s.wrap()
	}
	r := s.row()
	if s.x == len(r.cells) && min(len(p), s.cols-s.x) >= 8 {
		r.cells, used = appendUncoloured(r.cells, p, s.cols)
		s.x = len(r.cells)
	} else {
		used = printablePrefix(p[:min(len(p), s.cols-s.x)])
		r.write(s.x, p[:used])
		s.x += used
	}
	s.homed, s.last = false, rune(r.cells[s.x-1])
	return used
}

// appendUncoloured appends the printable ASCII at the start of p to cells, passing
// over colour sequences, and returns how many bytes of p it used. Nearly all of a
// flood goes through here, so it copies eight bytes at a time, and stops when
// fewer are left in p or fit in cols.
func appendUncoloured(cells, p []byte, cols int) (longer []byte, used int) {
	room := slices.Grow(cells, cols-len(cells))[:cols]
	x := len(cells)
	for x+8 <= len(room) && used+8 <= len(p) {
		word := binary.LittleEndian.Uint64(p[used : used+8])
		binary.LittleEndian.PutUint64(room[x:x+8], word)
		n := printableIn(word)
		if n == 8 {
			x, used = x+8, used+8
			continue
		}
		colour := colourLen(p[used+n:])
		x, used = x+n, used+n+colour
		if colour == 0 {
			break
		}
	}
	return room[:x], used
}

func (s *Screen) printEach(p []byte, drawing bool) {
	for _, c := range p {
		if drawing && c >= '`' {
			s.printRune(lineDrawing[c-'`'])
		} else {
			s.printRune(rune(c))
		}
	}
}

// printRune prints any character but a control. One without width joins the
// cell before the cursor.
func (s *Screen) printRune(c rune) {
	width := min(widths.RuneWidth(c), s.cols)
	if width == 0 {
		s.row().mark(s.x, c)
		return
	}
	s.homed, s.last = false, c
	if s.x+width > s.cols {
		if s.noWrap {
			s.x = s.cols - width
		} else {
			s.wrap()
		}
	}
	r := s.row()
	if s.insert {
		r.insert(s.x, width, s.cols)
	}
	r.writeRune(s.x, c, width)
	s.x += width
}

// wrap continues the cursor's line on the next row.
func (s *Screen) wrap() {
	r := s.row()
	r.extend(s.x)
	r.erase(s.x, s.cols) // the column that was too narrow for a wide character
	r.wraps = s.y == s.bottom || s.y < s.rows-1
	s.x = 0
	s.index()
}

// printTab goes to the next tab stop. At the right edge it cannot move, but
// still separates the fields of a line that wraps, so it is kept as a mark.
func (s *Screen) printTab() {
	from := s.x
	s.moveTabStops(1, 1)
	if s.x > from {
		s.row().writeTab(from, s.x)
	} else {
		s.row().mark(s.x, '\t')
	}
}

// repeat prints the last character again, at most a row's worth of times.
func (s *Screen) repeat(n int) {
	if s.last == 0 {
		return
	}
	for range min(n, s.cols) {
		s.printRune(s.last)
	}
}
