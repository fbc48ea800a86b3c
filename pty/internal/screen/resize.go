package screen

import "unicode/utf8"

// Resize changes the size, clamped as in New. The main screen is wrapped again
// and rows that no longer fit settle; the alternate screen is cropped. The slice
// is valid until the next call.
func (s *Screen) Resize(cols, rows int) (settled []byte) {
	s.recycle()
	cols, rows = clampSide(cols), clampSide(rows)
	if cols == s.cols && rows == s.rows {
		return nil
	}
	s.cols, s.rows = cols, rows
	s.top, s.bottom = 0, rows-1
	if !s.alternate() {
		s.x, s.y = s.reflow(s.x, s.y)
		return s.text.out
	}
	x, y := s.reflow(s.main.parked.x, s.main.parked.y)
	s.main.parked = parked{x, y, 0, rows - 1}
	s.alt.crop(cols, rows)
	s.moveTo(s.x, s.y)
	return s.text.out
}

// reflow prints the main grid again at the present size, and returns where the
// given cursor position went. The saved cursor follows its text too.
func (s *Screen) reflow(x, y int) (newX, newY int) {
	old := &s.main
	savedX, savedY := old.saved.x, old.visibleRow(old.saved.row)
	var cursor, saved savedCursor

	next := New(s.cols, s.rows)
	next.text = s.text
	last := max(old.usedRows()-1, y)
	for i := range last + 1 {
		if i > 0 && !old.wraps(i-1) {
			next.x = 0
			next.index()
		}
		r := old.peek(i)
		if i == y {
			cursor = next.locate(r, x)
		}
		if i == savedY {
			saved = next.locate(r, savedX)
		}
		next.reprint(r)
	}
	if savedY > last {
		saved = savedCursor{x: savedX, row: next.main.scrolled + int64(next.y+savedY-last)}
	}
	next.main.saved = savedCursor{saved.x, saved.row, old.saved.charsets}
	s.main, s.text = next.main, next.text
	return cursor.x, s.main.visibleRow(cursor.row)
}

// reprint prints a row of another grid. Blanks that only pad its end take no further row.
func (s *Screen) reprint(r *row) {
	all := r.appendText(nil, maxSide)
	text := all
	if !r.wraps && !r.straight() {
		text = trimBlanks(all)
	}
	s.printText(text)
	for _, blank := range all[len(text):] {
		if s.x < s.cols {
			s.printText([]byte{blank})
		}
	}
	h := &s.row().history
	h.notUTF8, h.unshown = h.notUTF8 || r.notUTF8, h.unshown || r.unshown
	if !r.wraps {
		h.redrawn, h.finished, h.full, h.returns = r.redrawn, r.finished, r.full, r.returns
	}
}

// locate returns where column x of r would land if r were printed now.
func (s *Screen) locate(r *row, x int) savedCursor {
	probe := New(s.cols, 1)
	probe.x = s.x
	probe.printText(r.appendText(nil, x))
	for range x - len(r.cells) {
		probe.printRune(' ')
	}
	return savedCursor{x: probe.x, row: s.main.scrolled + int64(s.y) + probe.main.scrolled}
}

// printText prints the text of a row.
func (s *Screen) printText(text []byte) {
	for len(text) > 0 {
		c, n := utf8.DecodeRune(text)
		if c == '\t' {
			s.printTab()
		} else {
			s.printRune(c)
		}
		text = text[n:]
	}
}

// crop cuts or extends the grid at its right and bottom edges.
func (g *grid) crop(cols, rows int) {
	ring := make([]*row, rows)
	for y := range min(rows, len(g.ring)) {
		ring[y] = g.row(y)
		ring[y].erase(cols, maxSide)
	}
	g.ring, g.head = ring, 0
	g.unwrap(rows - 1)
}
