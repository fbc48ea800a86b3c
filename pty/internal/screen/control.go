package screen

const (
	maxParams = 16    // later parameters are ignored
	maxParam  = 65535 // larger values are clamped
)

// control acts on a C0 control character.
func (s *Screen) control(c byte) {
	switch c {
	case '\r':
		s.carriageReturn()
	case '\v', '\f':
		s.row().unshown = true
		fallthrough
	case '\n':
		s.lineFeed()
		if s.newline {
			s.x = 0
		}
	case '\b':
		s.x = max(s.column()-1, 0)
	case '\t':
		s.printTab()
	case so:
		s.charsets.active = 1
	case si:
		s.charsets.active = 0
	case bel:
	default:
		s.row().unshown = true
	}
}

// escapeSequence acts on ESC, intermediates, final and reports whether that was
// a query.
func (s *Screen) escapeSequence(intermediates []byte, final byte) (query bool) {
	if string(intermediates) == "#" && final == '8' { // DECALN
		s.showAlignmentPattern()
		return false
	}
	if len(intermediates) > 0 {
		s.charsets.designate(intermediates[0], final)
		return false
	}
	switch final {
	case '7': // DECSC
		s.saveCursor()
	case '8': // DECRC
		s.restoreCursor()
	case 'D': // IND
		s.lineFeed()
	case 'E': // NEL
		s.lineFeed()
		s.x = 0
	case 'H': // HTS
		s.setTabStop(true)
	case 'M': // RI
		s.reverseIndex()
	case 'Z': // DECID
		s.reply(deviceAttributes)
		return true
	case 'c': // RIS
		s.reset()
	}
	return false
}

// csi is a parsed control sequence.
type csi struct {
	prefix, intermediate, final byte // the first two are 0 when absent

	params [maxParams]int // 0 when absent
	n      int            // at least 1
}

// count is parameter i where absent and 0 both mean 1.
func (c *csi) count(i int) int { return max(c.params[i], 1) }

// parse reads the bytes between CSI and the final byte, and reports whether
// they are well formed.
func (c *csi) parse(body []byte) bool {
	if len(body) > 0 && body[0] >= '<' {
		c.prefix, body = body[0], body[1:]
	}
	if last := len(body) - 1; last >= 0 && body[last] < '0' {
		c.intermediate, body = body[last], body[:last]
	}
	i := 0
	for _, b := range body {
		switch {
		case b == ';':
			i++
		case b < '0' || b > '9':
			return false
		case i < maxParams:
			c.params[i] = min(c.params[i]*10+int(b-'0'), maxParam)
		}
	}
	c.n = min(i+1, maxParams)
	return true
}

// controlSequence acts on CSI, body, final and reports whether that was a query.
func (s *Screen) controlSequence(body []byte, final byte) (query bool) {
	c := csi{final: final}
	if !c.parse(body) {
		return false
	}
	switch {
	case c.intermediate == '!' && final == 'p': // DECSTR
		s.softReset()
	case c.intermediate != 0 || c.prefix != 0 && c.prefix != '?':
		return s.answer(&c)
	case final == 'h' || final == 'l': // SM, RM
		for _, number := range c.params[:c.n] {
			s.setMode(mode{c.prefix == '?', number}, final == 'h')
		}
	case final == 'J': // ED, DECSED
		s.eraseInDisplay(c.params[0])
	case final == 'K': // EL, DECSEL
		s.eraseInLine(c.params[0])
	case c.prefix == 0 && (s.move(&c) || s.edit(&c)):
	default:
		return s.answer(&c)
	}
	return false
}

// move reports whether c is about the cursor's position, and acts on it if so.
func (s *Screen) move(c *csi) bool {
	n := c.count(0)
	switch c.final {
	case 'A': // CUU
		s.moveRows(s.x, -n)
	case 'B', 'e': // CUD, VPR
		s.moveRows(s.x, n)
	case 'C', 'a': // CUF, HPR
		s.moveTo(s.x+n, s.y)
	case 'D': // CUB
		s.moveTo(s.column()-n, s.y)
	case 'E': // CNL
		s.moveRows(0, n)
	case 'F': // CPL
		s.moveRows(0, -n)
	case 'G', '`': // CHA, HPA
		s.moveTo(n-1, s.y)
	case 'H', 'f': // CUP, HVP
		s.moveTo(c.count(1)-1, s.originRow()+n-1)
		s.homed = s.x == 0 && s.y == 0
	case 'd': // VPA
		s.moveTo(s.x, s.originRow()+n-1)
	case 'I': // CHT
		s.moveTabStops(n, 1)
	case 'Z': // CBT
		s.moveTabStops(n, -1)
	case 'g': // TBC
		s.clearTabStops(c.params[0])
	case 'r': // DECSTBM
		s.setRegion(n, c.params[1])
	case 's': // SCOSC
		s.saveCursor()
	case 'u': // SCORC
		s.restoreCursor()
	default:
		return false
	}
	return true
}

// edit reports whether c changes characters or lines, and acts on it if so.
func (s *Screen) edit(c *csi) bool {
	n := c.count(0)
	switch c.final {
	case '@': // ICH
		s.x = s.column()
		s.row().insert(s.x, n, s.cols)
	case 'P': // DCH
		s.x = s.column()
		s.row().delete(s.x, n)
	case 'X': // ECH
		s.x = s.column()
		s.erase(s.x, s.x+n)
	case 'L': // IL
		s.shiftLines(s.scrollDown, n)
	case 'M': // DL
		s.shiftLines(s.deleteRows, n)
	case 'S': // SU
		s.grid.unwrap(s.bottom)
		s.scrollUp(n)
	case 'T': // SD
		s.scrollDown(s.top, n)
	case 'b': // REP
		s.repeat(n)
	default:
		return false
	}
	return true
}
