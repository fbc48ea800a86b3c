package screen

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	bel = 0x07
	so  = 0x0e
	si  = 0x0f
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	maxSequence = 256  // bytes in an ESC or CSI sequence
	maxString   = 4096 // bytes in an OSC, DCS, APC, PM or SOS string
)

// parse acts on p and returns it without its queries. An incomplete tail is
// left in s.pending, to be parsed again from its start with the next write, so
// nothing here can tell where writes were split.
func (s *Screen) parse(p []byte) (raw []byte) {
	i, copied := 0, 0
	if s.skipping {
		i = s.skipBulk(p)
	}
	for i < len(p) {
		n, query := 1, false
		switch c := p[i]; {
		case c == esc:
			n, query = s.escape(p[i:])
		case c < ' ' || c == del:
			s.control(c)
		case c < del:
			n = s.printASCII(p[i:])
		default:
			n = s.character(p[i:])
		}
		if n == 0 {
			break
		}
		if query {
			s.raw = append(s.raw, p[copied:i]...)
			copied = i + n
		}
		i += n
	}
	s.pending = append(s.pending[:0], p[i:]...)
	if copied == 0 {
		return p[:i]
	}
	s.raw = append(s.raw, p[copied:i]...)
	return s.raw
}

// printablePrefix counts the printable ASCII at the start of p.
func printablePrefix(p []byte) int {
	i := 0
	for ; i+8 <= len(p); i += 8 {
		if stops := unprintableIn(binary.LittleEndian.Uint64(p[i:])); stops != 0 {
			return i + bits.TrailingZeros64(stops)/8
		}
	}
	for i < len(p) && p[i] >= ' ' && p[i] < del {
		i++
	}
	return i
}

// unprintableIn returns 0 if a little-endian word is all printable ASCII. Otherwise its
// lowest set bit is in the first byte that is not.
func unprintableIn(word uint64) uint64 {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	// A byte below ' ' gets its high bit from the subtraction and one above '~'
	// from either. Carries only disturb bytes after the first such byte.
	return ((word - ' '*ones) | (word + ones)) & highBits
}

// colourLen returns the length of the plain colour sequence at the start of p,
// or 0 if there is no whole one.
func colourLen(p []byte) int {
	if len(p) < 3 || p[0] != esc || p[1] != '[' {
		return 0
	}
	for i, c := range p[2:min(len(p), maxSequence)] {
		if c == 'm' {
			return i + 3
		}
		if c < '0' || c > ';' {
			break
		}
	}
	return 0
}

// character prints the non-ASCII character at the start of p and returns its
// length, or 0 if it is incomplete. C1 controls are dropped and start nothing.
func (s *Screen) character(p []byte) int {
	r, n := utf8.DecodeRune(p)
	if n == 1 && !utf8.FullRune(p) {
		return 0
	}
	switch {
	case n == 1:
		s.printInvalid()
	case r >= 0xa0:
		s.printRune(r)
	default:
		s.row().unshown = true
	}
	return n
}

func (s *Screen) printInvalid() {
	s.printRune(utf8.RuneError)
	s.row().notUTF8 = true
}

// escape acts on the sequence at the start of p. It returns the bytes used, 0
// if more are needed, and whether they were a query.
func (s *Screen) escape(p []byte) (n int, query bool) {
	if len(p) < 2 {
		return 0, false
	}
	start, firstFinal := 1, byte('0')
	if p[1] == '[' {
		start, firstFinal = 2, '@'
	} else if startsString(p[1]) {
		return s.controlString(p)
	}
	i, end := start, min(len(p), maxSequence)
	for i < end && p[i] >= ' ' && p[i] < firstFinal {
		i++
	}
	switch {
	case i == maxSequence:
		return start, false
	case i == len(p):
		return 0, false
	case p[i] < ' ' || p[i] >= del:
		// The sequence was cut short. Going on with it would eat later text.
		return i, false
	case start == 1:
		return i + 1, s.escapeSequence(p[1:i], p[i])
	case p[i] == 'm':
		// Colours are the commonest sequence and need no parsing. With "?" it is
		// the query XTQMODKEYS.
		return i + 1, p[2] == '?'
	}
	return i + 1, s.controlSequence(p[2:i], p[i])
}

func startsString(c byte) bool {
	return c == ']' || c == 'P' || c == '_' || c == '^' || c == 'X'
}

// controlString is escape for strings. One that is not ended by BEL, ST, CAN or
// SUB loses only its introducer, so what it would have swallowed is shown.
func (s *Screen) controlString(p []byte) (n int, query bool) {
	const introducer = 2
	// This wrapper carries a whole sequence, with each ESC doubled.
	tmux := bytes.HasPrefix(p, []byte("\x1bPtmux;"))
	for i := introducer; i < maxString-1; i++ {
		if i >= len(p) || p[i] == esc && i+1 == len(p) {
			return 0, false
		}
		switch c := p[i]; {
		case c >= ' ' || c == '\t' || c == bel && tmux:
		case c == bel:
			return i + 1, s.answerString(p[1], p[introducer:i], "\a")
		case c == esc && p[i+1] == '\\':
			return i + 2, s.answerString(p[1], p[introducer:i], st)
		case c == esc && p[i+1] == esc && tmux:
			i++
		case c == can || c == sub:
			return i + 1, false
		default:
			return introducer, false
		}
	}
	if isBulk(p[1 : maxString-1]) {
		return introducer + s.skipBulk(p[introducer:]), false
	}
	return introducer, false
}

// isBulk recognises the strings that are long by design: clipboard contents and
// iTerm2, kitty and sixel images. p starts after the ESC.
func isBulk(p []byte) bool {
	for _, prefix := range [...]string{"]52;", "]1337;", "_G"} {
		if bytes.HasPrefix(p, []byte(prefix)) {
			return true
		}
	}
	return p[0] == 'P' && bytes.HasPrefix(bytes.TrimLeft(p[1:], "0123456789;"), []byte("q"))
}

// skipBulk counts the encoded data at the start of p. The terminator that
// follows does nothing when it is parsed alone.
func (s *Screen) skipBulk(p []byte) int {
	i := 0
	for i < len(p) && p[i] > ' ' && p[i] < del {
		i++
	}
	s.skipping = i == len(p)
	return i
}
