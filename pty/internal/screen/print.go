package screen

import (
	"encoding/binary"
	"math/bits"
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
	if s.x == len(r.cells) && len(p) >= 16 && s.cols-s.x >= 8 {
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
// over colour sequences, and returns how many bytes of p it used. It may stop early,
// within 16 bytes of the end of p or 8 of cols.
func appendUncoloured(cells, p []byte, cols int) (longer []byte, used int) {
	room, x := slices.Grow(cells, cols-len(cells))[:cols], len(cells)
	for {
		x, used = copyUncoloured(room, p, x, used)
		colour := colourLen(p[used:])
		if colour == 0 {
			return room[:x], used
		}
		used += colour
	}
}

// copyUncoloured does that from p[from] to room[x], for colours of one or two digits only.
// Nearly all of a flood goes through here, so it takes eight bytes at a time.
func copyUncoloured(room, p []byte, x, from int) (xAfter, fromAfter int) {
	// A digit is taken to be any byte from '0' to '?', but a '?' in the first place makes a query.
	const (
		oneDigit, oneDigitMask   = 'm'<<24 | '0'<<16 | '['<<8 | esc, 0xff_f0_ff_ff
		twoDigits, twoDigitsMask = 'm'<<32 | '0'<<24 | '0'<<16 | '['<<8 | esc, 0xff_f0_f0_ff_ff
	)
	for x+8 <= len(room) && from+16 <= len(p) {
		window := (*[16]byte)(p[from : from+16 : from+16])
		word := binary.LittleEndian.Uint64(window[:])
		binary.LittleEndian.PutUint64(room[x:x+8:x+8], word)
		stops := unprintableIn(word)
		if stops == 0 {
			x, from = x+8, from+8
			continue
		}
		n := bits.TrailingZeros64(stops) >> 3 & 7
		x, from = x+n, from+n
		switch next := binary.LittleEndian.Uint64(window[n : n+8]); {
		case byte(next>>16) == '?':
			return x, from
		case next&oneDigitMask == oneDigit:
			from += 4
		case next&twoDigitsMask == twoDigits:
			from += 5
		default:
			return x, from
		}
	}
	return x, from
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
