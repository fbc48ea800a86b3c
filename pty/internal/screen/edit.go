package screen

import "bytes"

// row is the cursor's row.
func (s *Screen) row() *row { return s.grid.row(s.y) }

// carriageReturn counts returns: the terminal puts one before each line feed, so a
// line of a file with CRLF arrives with two.
func (s *Screen) carriageReturn() {
	r := s.row()
	if s.x > 0 {
		r.returns = 0
	}
	r.returns, s.x = min(r.returns+1, 2), 0
}

// lineFeed ends the cursor's line and goes down a row.
func (s *Screen) lineFeed() {
	r := s.row()
	r.wraps, r.finished = false, !s.alternate()
	r.full = r.finished && len(r.cells) == s.cols
	if s.x > 0 {
		r.returns, s.x = 0, s.column()
	}
	s.index()
}

// index goes down a row, scrolling at the bottom margin.
func (s *Screen) index() {
	if s.y == s.bottom {
		s.scrollUp(1)
	} else if s.y < s.rows-1 {
		s.y++
	}
}

func (s *Screen) reverseIndex() {
	if s.y == s.top {
		s.scrollDown(s.top, 1)
	}
	s.moveRows(s.x, -1)
}

// scrollUp scrolls the region. Rows that leave the top of the main screen settle.
func (s *Screen) scrollUp(n int) {
	n = min(n, s.bottom-s.top+1)
	if s.top > 0 {
		s.grid.unwrap(s.top - 1)
	} else if !s.alternate() {
		for y := range n {
			s.text.addRow(&s.main, y)
		}
		s.main.scrolled += int64(n)
	}
	s.grid.shiftUp(s.top, s.bottom, n)
}

// scrollDown inserts n blank rows at y and drops as many at the bottom margin.
func (s *Screen) scrollDown(y, n int) {
	s.detach(y)
	s.grid.shiftDown(y, s.bottom, min(n, s.bottom-y+1))
	s.grid.unwrap(s.bottom)
}

// deleteRows drops n rows at y and inserts as many at the bottom margin.
func (s *Screen) deleteRows(y, n int) {
	s.detach(y)
	s.grid.unwrap(s.bottom)
	s.grid.shiftUp(y, s.bottom, min(n, s.bottom-y+1))
}

// shiftLines inserts or deletes rows at the cursor, if that is in the region.
func (s *Screen) shiftLines(shift func(y, n int), n int) {
	s.x = s.column()
	if s.y >= s.top && s.y <= s.bottom {
		shift(s.y, n)
		s.x = 0
	}
}

// detach makes row y start a line, even if the row before it has settled.
func (s *Screen) detach(y int) {
	if y > 0 {
		s.grid.unwrap(y - 1)
	} else if !s.alternate() {
		s.text.endLine()
	}
}

// erase blanks the columns from..to-1 of the cursor's row. Erasing the last
// column ends the line there.
func (s *Screen) erase(from, to int) {
	r := s.row()
	r.erase(from, to)
	if from < s.cols && to >= s.cols {
		r.wraps = false
	}
}

func (s *Screen) eraseInLine(which int) {
	switch {
	case which == 2 || which == 0 && s.x == 0:
		s.detach(s.y)
		s.erase(0, s.cols)
	case which == 0:
		s.erase(s.x, s.cols)
	case which == 1:
		s.erase(0, s.x+1)
	}
}

// eraseInDisplay ignores 3, which only concerns scrollback.
func (s *Screen) eraseInDisplay(which int) {
	switch {
	// A progress display can also reach the top left before it erases, but it
	// gets there by relative moves.
	case which == 2 || which == 0 && s.homed && s.x == 0 && s.y == 0:
		s.clear()
	case which == 0:
		s.eraseInLine(0)
		s.grid.unwrap(s.y)
		s.grid.blank(s.y+1, s.rows)
	case which == 1:
		s.eraseInLine(1)
		s.detach(0)
		s.grid.blank(0, s.y)
	}
}

// clear blanks the screen. The text of the main screen settles first.
func (s *Screen) clear() {
	if !s.alternate() {
		s.text.addGrid(&s.main, 0)
		s.cleared = len(s.text.out)
	}
	s.grid.blank(0, s.rows)
}

// maxPatternCells limits what alignment patterns fill in a screen's life, since
// each turns three bytes into a screenful of text.
const maxPatternCells = 1 << 20

// showAlignmentPattern fills the screen with "E", and resets the region and the cursor.
func (s *Screen) showAlignmentPattern() {
	s.top, s.bottom, s.origin = 0, s.rows-1, false
	s.moveTo(0, 0)
	if s.patternCells+s.cols*s.rows > maxPatternCells {
		return
	}
	s.patternCells += s.cols * s.rows
	s.detach(0)
	s.grid.blank(0, s.rows)
	pattern := bytes.Repeat([]byte("E"), s.cols)
	for y := range s.rows {
		s.grid.row(y).write(0, pattern)
	}
}
