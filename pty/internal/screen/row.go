package screen

import (
	"slices"
	"strings"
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

// The bytes of zero-width characters that a cell keeps, and of the tabs that come at the right edge.
const maxMarks, maxEdgeTabs = 32, 1024

// row is one row of a grid. Columns past its cells are blank.
type row struct {
	cells []byte
	runes []rune   // by column; meaningful only under cellRune and cellWide
	marks []string // by column; meaningful only under cellMarked
	lead  string   // the marks before the first cell, such as a byte order mark
	mixed bool     // cells may hold more than ASCII
	wraps bool     // the line goes on in the next row
	history
}

// history is how a row came to be as it is, since it was last empty. It tells blanks
// and a carriage return that are part of a line from those that only serve a redraw.
type history struct {
	redrawn  bool  // some cell was overwritten, erased or moved
	finished bool  // a line feed on the main screen left the row
	full     bool  // that came when its last column was written
	returns  uint8 // carriage returns since the cursor last moved right, up to 2
	notUTF8  bool
	unshown  bool // see verbatim.Differences
}

// straight reports whether the row was written from left to right, and then left.
func (h history) straight() bool { return h.finished && !h.redrawn }

func (r *row) reset() {
	if r.mixed {
		r.lead, r.mixed = "", false
	}
	r.cells, r.wraps, r.history = r.cells[:0], false, history{}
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

// mark adds a zero-width character before column x.
func (r *row) mark(x int, c rune) {
	r.extend(x)
	r.mixed = true
	marks, limit := &r.lead, maxMarks
	if x > 0 {
		r.marks = lengthen(r.marks, x)
		marks = &r.marks[x-1]
		if r.cells[x-1]&cellMarked == 0 {
			r.cells[x-1] |= cellMarked
			*marks = ""
		}
	} else if len(r.cells) > 0 {
		return // a redraw, which would add its marks again and again
	}
	if c == '\t' || strings.Contains(*marks, "\t") {
		limit = maxEdgeTabs
	}
	if len(*marks)+utf8.RuneLen(c) <= limit {
		*marks += string(c)
	} else {
		r.unshown = true
	}
}

// erase blanks the columns from..to-1.
func (r *row) erase(from, to int) {
	r.redrawn = r.redrawn || from < len(r.cells)
	switch {
	case to < len(r.cells):
		fill(r.cells[from:to], ' ')
	case from == 0:
		r.cells, r.lead, r.history = r.cells[:0], "", history{}
	case from < len(r.cells):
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
