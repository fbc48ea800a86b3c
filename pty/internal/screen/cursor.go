package screen

// savedCursor is what DECSC keeps. Its row counts from the first row that the
// grid ever had, so the position follows its text when that scrolls.
type savedCursor struct {
	x        int
	row      int64
	charsets charsets
}

func (s *Screen) saveCursor() {
	s.grid.saved = savedCursor{s.x, s.grid.scrolled + int64(s.y), s.charsets}
}

func (s *Screen) restoreCursor() {
	saved := s.grid.saved
	s.moveTo(0, s.grid.visibleRow(saved.row))
	s.x, s.charsets = min(saved.x, s.cols), saved.charsets
}

// originRow is the row from which addresses count.
func (s *Screen) originRow() int {
	if s.origin {
		return s.top
	}
	return 0
}

// moveTo goes as near to a cell as the screen and origin mode allow.
func (s *Screen) moveTo(x, y int) {
	last := s.rows - 1
	if s.origin {
		last = s.bottom
	}
	s.x = min(max(x, 0), s.cols-1)
	s.y = min(max(y, s.originRow()), last)
}

// moveRows goes n rows down, or up if n is negative, and stops at a margin.
func (s *Screen) moveRows(x, n int) {
	y := s.y + n
	if s.y >= s.top {
		y = max(y, s.top)
	}
	if s.y <= s.bottom {
		y = min(y, s.bottom)
	}
	s.moveTo(x, y)
}

// setRegion takes 1-based rows; a bottom of 0 is the last row.
func (s *Screen) setRegion(top, bottom int) {
	if bottom == 0 || bottom > s.rows {
		bottom = s.rows
	}
	if top < bottom {
		s.top, s.bottom = top-1, bottom-1
		s.moveTo(0, 0)
	}
}

func (s *Screen) isTabStop(x int) bool {
	if s.tabStops == nil {
		return x%8 == 0
	}
	return s.tabStops[x]
}

// moveTabStops goes n stops to the right (step 1) or left (step -1).
func (s *Screen) moveTabStops(n, step int) {
	for n > 0 && s.x+step >= 0 && s.x+step < s.cols {
		s.x += step
		if s.isTabStop(s.x) {
			n--
		}
	}
}

func (s *Screen) setTabStop(on bool) {
	if s.tabStops == nil {
		stops := make([]bool, maxSide)
		for x := range stops {
			stops[x] = s.isTabStop(x)
		}
		s.tabStops = stops
	}
	s.tabStops[s.column()] = on
}

func (s *Screen) clearTabStops(which int) {
	switch which {
	case 0:
		s.setTabStop(false)
	case 3:
		s.setTabStop(false)
		clear(s.tabStops)
	}
}
