package screen

// grid is the rows of the main or the alternate screen. They form a ring, so
// that scrolling the whole screen moves none of them.
type grid struct {
	ring     []*row // nil until first written
	head     int    // where row 0 is
	scrolled int64  // rows that have settled by scrolling
	saved    savedCursor
	parked   parked
}

// parked is the main grid's cursor and region while the alternate one is active.
type parked struct{ x, y, top, bottom int }

// blankRow stands in for rows that were never written. It is only read.
var blankRow row

func newGrid(rows int) grid { return grid{ring: make([]*row, rows)} }

func (g *grid) slot(y int) **row {
	i := g.head + y
	if i >= len(g.ring) {
		i -= len(g.ring)
	}
	return &g.ring[i]
}

// row returns row y for writing.
func (g *grid) row(y int) *row {
	slot := g.slot(y)
	if *slot == nil {
		*slot = new(row)
	}
	return *slot
}

// peek returns row y for reading.
func (g *grid) peek(y int) *row {
	if r := *g.slot(y); r != nil {
		return r
	}
	return &blankRow
}

func (g *grid) wraps(y int) bool { return g.peek(y).wraps }

// unwrap makes row y end its line.
func (g *grid) unwrap(y int) {
	if r := *g.slot(y); r != nil {
		r.wraps = false
	}
}

// blank empties the rows from..to-1.
func (g *grid) blank(from, to int) {
	for y := from; y < to; y++ {
		if r := *g.slot(y); r != nil {
			r.reset()
		}
	}
}

// usedRows counts the rows up to the last one with text, or with blanks that were written straight through.
func (g *grid) usedRows() int {
	var scratch []byte
	for n := len(g.ring); n > 0; n-- {
		r := g.peek(n - 1)
		if text := r.text(&scratch); len(text) > 0 && r.straight() || len(trimBlanks(text)) > 0 {
			return n
		}
	}
	return 0
}

// visibleRow turns a row that counts scrolled ones into the nearest on the grid.
func (g *grid) visibleRow(row int64) int {
	return int(min(max(row-g.scrolled, 0), int64(len(g.ring)-1)))
}

// shiftUp moves the rows top..bottom up by n, which is at most their number.
func (g *grid) shiftUp(top, bottom, n int) {
	g.blank(top, top+n)
	if bottom-top+1 == len(g.ring) {
		g.head += n
		if g.head >= len(g.ring) {
			g.head -= len(g.ring)
		}
		return
	}
	for y := top; y+n <= bottom; y++ {
		g.swap(y, y+n)
	}
}

// shiftDown moves the rows top..bottom down by n, which is at most their number.
func (g *grid) shiftDown(top, bottom, n int) {
	g.blank(bottom+1-n, bottom+1)
	for y := bottom; y-n >= top; y-- {
		g.swap(y, y-n)
	}
}

func (g *grid) swap(y1, y2 int) {
	a, b := g.slot(y1), g.slot(y2)
	*a, *b = *b, *a
}
