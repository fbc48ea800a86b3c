package screen

// mode names an ANSI mode, or a DEC one if it is private.
type mode struct {
	private bool
	number  int
}

var (
	modeInsert         = mode{false, 4}
	modeNewline        = mode{false, 20}
	modeOrigin         = mode{true, 6}
	modeAutowrap       = mode{true, 7}
	modeCursorVisible  = mode{true, 25}
	modeAlternateOld   = mode{true, 47}
	modeAlternate      = mode{true, 1047}
	modeSaveCursor     = mode{true, 1048}
	modeAlternateSaved = mode{true, 1049}
	modeBracketedPaste = mode{true, 2004}
)

func (s *Screen) setMode(m mode, on bool) {
	switch m {
	case modeInsert:
		s.insert = on
	case modeNewline:
		s.newline = on
	case modeOrigin:
		s.origin = on
		s.moveTo(0, 0)
	case modeAutowrap:
		s.noWrap = !on
	case modeCursorVisible:
		s.hidden = !on
	case modeBracketedPaste:
		s.bracketedPaste = on
	case modeAlternateOld, modeAlternate:
		s.setAlternate(on)
	case modeSaveCursor:
		if on {
			s.saveCursor()
		} else {
			s.restoreCursor()
		}
	case modeAlternateSaved:
		// Cleanup code often leaves an alternate screen that it never entered.
		// Restoring the cursor then would have later text overwrite earlier text.
		if on && !s.alternate() {
			s.saveCursor()
			s.setAlternate(true)
		} else if !on && s.alternate() {
			s.setAlternate(false)
			s.restoreCursor()
		}
	}
}

func (s *Screen) modeValue(m mode) (on, known bool) {
	switch m {
	case modeInsert:
		return s.insert, true
	case modeNewline:
		return s.newline, true
	case modeOrigin:
		return s.origin, true
	case modeAutowrap:
		return !s.noWrap, true
	case modeCursorVisible:
		return !s.hidden, true
	case modeBracketedPaste:
		return s.bracketedPaste, true
	case modeAlternateOld, modeAlternate, modeAlternateSaved:
		return s.alternate(), true
	}
	return false, false
}

// setAlternate switches grids. Each has its own scroll region and saved cursor.
func (s *Screen) setAlternate(on bool) {
	switch {
	case on == s.alternate():
	case on:
		s.main.parked = parked{s.x, s.y, s.top, s.bottom}
		s.alt.ring = make([]*row, s.rows)
		s.grid, s.top, s.bottom = &s.alt, 0, s.rows-1
	default:
		s.alt = grid{saved: s.alt.saved}
		s.grid, s.top, s.bottom = &s.main, s.main.parked.top, s.main.parked.bottom
	}
}

func (s *Screen) softReset() {
	s.top, s.bottom = 0, s.rows-1
	s.noWrap, s.insert, s.origin, s.hidden = false, false, false, false
	s.charsets = charsets{}
	s.grid.saved = savedCursor{}
}

func (s *Screen) reset() {
	s.setAlternate(false)
	s.clear()
	s.main.saved, s.alt.saved = savedCursor{}, savedCursor{}
	s.state = state{bottom: s.rows - 1}
}
