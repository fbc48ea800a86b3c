package screen

import (
	"slices"
	"unicode/utf8"
)

// A cell is one byte: printable ASCII, or one of these kinds.
//
// A wide character or a tab spans several cells. Overwriting some of them
// leaves the others as they are, and a broken span reads as spaces. That is
// what lets ASCII be written with a plain copy.
const (
	cellRune     = iota // a narrow character, in runes
	cellWide            // the left half of a wide character, in runes
	cellWideEnd         // its right half
	cellShortTab        // a tab that moved one column
	cellTab             // the first column of a longer tab
	cellTabFill
	cellTabEnd

	cellMarked = 0x80 // added to any cell that is followed by marks
)

// maxMarks is the bytes of zero-width characters that a cell keeps.
const maxMarks = 32

// row is one row of a grid. Columns past its cells are blank.
type row struct {
	cells []byte
	runes []rune   // by column; meaningful only under cellRune and cellWide
	marks []string // by column; meaningful only under cellMarked
	mixed bool     // cells may hold more than ASCII
	wraps bool     // the line goes on in the next row
	ending
}

// ending is how a row came to end as it does. It tells blanks and a carriage
// return that are part of a line from those that only serve a redraw.
type ending struct {
	redrawn  bool // some cell was overwritten, erased or moved
	returned bool // a carriage return came when the cursor was back already
	finished bool // a line feed on the main screen left the row
}

func (r *row) reset() {
	r.cells, r.mixed, r.wraps, r.ending = r.cells[:0], false, false, ending{}
}

// extend adds spaces until the row has n cells.
func (r *row) extend(n int) {
	for len(r.cells) < n {
		r.cells = append(r.cells, ' ')
	}
}

// write puts cells at column x.
func (r *row) write(x int, cells []byte) {
	r.redrawn = r.redrawn || x < len(r.cells)
	r.extend(x)
	if x+len(cells) < len(r.cells) {
		copy(r.cells[x:], cells)
	} else {
		r.cells = append(r.cells[:x], cells...)
	}
}

func (r *row) writeRune(x int, c rune, width int) {
	r.redrawn = r.redrawn || x < len(r.cells)
	r.extend(x + width)
	if c < utf8.RuneSelf {
		r.cells[x] = byte(c)
		return
	}
	r.mixed = true
	r.runes = lengthen(r.runes, x+1)
	r.runes[x], r.cells[x] = c, cellRune
	if width == 2 {
		r.cells[x], r.cells[x+1] = cellWide, cellWideEnd
	}
}

// writeTab records a tab over the columns from..to-1, unless it passed over text.
func (r *row) writeTab(from, to int) {
	r.extend(to)
	span := r.cells[from:to]
	if slices.ContainsFunc(span, func(c byte) bool { return !isBlank(c) }) {
		return
	}
	r.mixed = true
	fill(span, cellTabFill)
	span[0], span[len(span)-1] = cellTab, cellTabEnd
	if len(span) == 1 {
		span[0] = cellShortTab
	}
}

func isBlank(c byte) bool { return c == ' ' || c >= cellShortTab && c <= cellTabEnd }

// mark adds a zero-width character after the cell at x.
func (r *row) mark(x int, c rune) {
	r.extend(x + 1)
	r.mixed = true
	r.marks = lengthen(r.marks, x+1)
	if r.cells[x]&cellMarked == 0 {
		r.cells[x] |= cellMarked
		r.marks[x] = ""
	}
	if len(r.marks[x])+utf8.RuneLen(c) <= maxMarks {
		r.marks[x] += string(c)
	}
}

// erase blanks the columns from..to-1.
func (r *row) erase(from, to int) {
	r.redrawn = r.redrawn || from < len(r.cells)
	if to < len(r.cells) {
		fill(r.cells[from:to], ' ')
	} else if from < len(r.cells) {
		r.cells = r.cells[:from]
	}
}

// insert makes room for n blanks at x in a row of cols columns.
func (r *row) insert(x, n, cols int) {
	if x >= len(r.cells) {
		return
	}
	n = min(n, cols-x)
	r.extend(min(len(r.cells)+n, cols))
	r.slide(x+n, x)
	fill(r.cells[x:x+n], ' ')
}

// delete removes n cells at x.
func (r *row) delete(x, n int) {
	if x+n >= len(r.cells) {
		r.erase(x, x+n)
		return
	}
	if r.kind(x+n) == cellWideEnd {
		r.cells[x+n] = ' ' // or it could complete another character's left half
	}
	r.slide(x, x+n)
	r.cells = r.cells[:len(r.cells)-n]
}

// slide copies the cells from column from onwards to column to.
func (r *row) slide(to, from int) {
	r.redrawn = true
	copy(r.cells[to:], r.cells[from:])
	if r.mixed {
		r.runes, r.marks = lengthen(r.runes, len(r.cells)), lengthen(r.marks, len(r.cells))
		copy(r.runes[to:], r.runes[from:])
		copy(r.marks[to:], r.marks[from:])
	}
}

func (r *row) kind(x int) byte {
	if x >= len(r.cells) {
		return ' '
	}
	return r.cells[x] &^ cellMarked
}

// appendText appends the characters that start before column to.
func (r *row) appendText(dst []byte, to int) []byte {
	to = min(to, len(r.cells))
	for x := 0; x < to; x++ {
		if cell := r.cells[x]; cell >= ' ' && cell < cellMarked {
			n := printablePrefix(r.cells[x:to])
			dst = append(dst, r.cells[x:x+n]...)
			x += n - 1
			continue
		}
		var c rune
		c, x = r.character(x)
		dst = utf8.AppendRune(dst, c)
		if r.cells[x]&cellMarked != 0 {
			dst = append(dst, r.marks[x]...)
		}
	}
	return dst
}

// character returns the character that starts at x and its last column.
func (r *row) character(x int) (c rune, last int) {
	switch kind := r.kind(x); {
	case kind >= ' ':
		return rune(kind), x
	case kind == cellRune:
		return r.runes[x], x
	case kind == cellWide && r.kind(x+1) == cellWideEnd:
		return r.runes[x], x + 1
	case kind == cellShortTab:
		return '\t', x
	case kind == cellTab:
		last = x + 1
		for last < len(r.cells) && r.cells[last] == cellTabFill {
			last++
		}
		if r.kind(last) == cellTabEnd {
			return '\t', last
		}
	}
	return ' ', x
}

// text returns the row's text, built in *scratch unless the cells are the text.
func (r *row) text(scratch *[]byte) []byte {
	if !r.mixed {
		return r.cells
	}
	*scratch = r.appendText((*scratch)[:0], len(r.cells))
	return *scratch
}

func fill(cells []byte, c byte) {
	for i := range cells {
		cells[i] = c
	}
}

// lengthen returns s with at least n elements.
func lengthen[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	return slices.Grow(s, n-len(s))[:n]
}
