package screen

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

const (
	st = "\x1b\\" // the string terminator

	deviceAttributes = "\x1b[?1;2c" // a VT100 with advanced video

	// There are no pixels, but programs divide by these.
	cellWidth, cellHeight = 8, 16

	maxReplies = 16 << 10 // bytes from one write
)

func (s *Screen) reply(format string, args ...any) {
	if replies := fmt.Appendf(s.replies, format, args...); len(replies) <= maxReplies {
		s.replies = replies
	}
}

// answer reports whether c is a query. Those about features that the screen
// lacks get no reply, which is how programs learn that.
func (s *Screen) answer(c *csi) (query bool) {
	type name struct{ prefix, intermediate, final byte }
	switch (name{c.prefix, c.intermediate, c.final}) {
	case name{0, 0, 'c'}: // DA1
		return s.answerPlain(c, deviceAttributes)
	case name{'>', 0, 'c'}: // DA2
		return s.answerPlain(c, "\x1b[>0;276;0c")
	case name{'=', 0, 'c'}: // DA3
		return s.answerPlain(c, "\x1bP!|00000000"+st)
	case name{'>', 0, 'q'}: // XTVERSION
		return s.answerPlain(c, "\x1bP>|chipd"+st)
	case name{0, 0, 'n'}, name{'?', 0, 'n'}: // DSR
		s.answerStatus(c)
	case name{0, '$', 'p'}, name{'?', '$', 'p'}: // DECRQM
		s.answerMode(c)
	case name{0, 0, 't'}: // XTWINOPS
		return s.answerWindow(c.params[0])
	case name{'?', 0, 'u'}, // kitty keyboard
		name{'?', 0, 'S'}, // XTSMGRAPHICS
		name{0, 0, 'x'},   // DECREQTPARM
		name{0, '$', 'w'}, // DECRQPSR
		name{0, '*', 'y'}: // DECRQCRA
	default:
		return false
	}
	return true
}

// answerPlain answers a query that has no parameters. With any it is a reply
// that the terminal echoed, and answering that would never end.
func (s *Screen) answerPlain(c *csi, reply string) (query bool) {
	if c.n == 1 && c.params[0] == 0 {
		s.reply("%s", reply)
	}
	return true
}

// marker is the prefix that the reply to c repeats.
func (c *csi) marker() string {
	if c.prefix == '?' {
		return "?"
	}
	return ""
}

func (s *Screen) answerStatus(c *csi) {
	switch {
	case c.params[0] == 5 && c.prefix == 0:
		s.reply("\x1b[0n")
	case c.params[0] == 6:
		s.reply("\x1b[%s%d;%dR", c.marker(), max(s.y-s.originRow(), 0)+1, s.column()+1)
	}
}

func (s *Screen) answerMode(c *csi) {
	value := 0
	if on, known := s.modeValue(mode{c.prefix == '?', c.params[0]}); on {
		value = 1
	} else if known {
		value = 2
	}
	s.reply("\x1b[%s%d;%d$y", c.marker(), c.params[0], value)
}

func (s *Screen) answerWindow(operation int) (query bool) {
	switch operation {
	case 14, 15:
		s.reply("\x1b[%d;%d;%dt", operation-10, s.rows*cellHeight, s.cols*cellWidth)
	case 16:
		s.reply("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18, 19:
		s.reply("\x1b[%d;%d;%dt", operation-10, s.rows, s.cols)
	case 11, 13, 20, 21: // state, position, titles
	default:
		return false
	}
	return true
}

// answerString reports whether a string is a query. kind is the byte after ESC
// and end is the terminator, which a reply to an OSC repeats.
func (s *Screen) answerString(kind byte, body []byte, end string) (query bool) {
	switch {
	case kind == ']':
		return bytes.Contains(body, []byte(";?")) && s.answerCommand(strings.Split(string(body), ";"), end)
	case kind == 'P' && bytes.HasPrefix(body, []byte("$q")): // DECRQSS
		s.reply("\x1bP0$r" + st)
	case kind == 'P' && bytes.HasPrefix(body, []byte("+q")): // XTGETTCAP
		s.reply("\x1bP0+r" + st)
	case kind == '_' && bytes.HasPrefix(body, []byte("G")): // kitty graphics
		keys, _, _ := bytes.Cut(body, []byte(";"))
		return bytes.Contains(keys, []byte("a=q"))
	default:
		return false
	}
	return true
}

// answerCommand answers the fields of an OSC in which one starts with "?".
func (s *Screen) answerCommand(fields []string, end string) (query bool) {
	command, _ := strconv.Atoi(fields[0])
	switch command {
	case 4:
		for i := 1; i+1 < len(fields); i += 2 {
			if n, err := strconv.ParseUint(fields[i], 10, 8); err == nil && fields[i+1] == "?" {
				s.reply("\x1b]4;%d;%s%s", n, paletteColour(int(n)), end)
			}
		}
	case 10, 11, 12:
		// Each further field is about the next colour: text, background, cursor.
		colours := [...]colour{0xffffff, 0x000000, 0xffffff}
		for i, field := range fields[1:] {
			if n := command + i; n <= 12 && field == "?" {
				s.reply("\x1b]%d;%s%s", n, colours[n-10], end)
			}
		}
	case 5, 13, 14, 15, 16, 17, 18, 19, 22, 50, 52: // more colours, pointer, font, clipboard
	default:
		return false
	}
	return true
}

// colour is 0xRRGGBB.
type colour int

func (c colour) String() string {
	const widen = 0x101
	return fmt.Sprintf("rgb:%04x/%04x/%04x", int(c>>16)*widen, int(c>>8&0xff)*widen, int(c&0xff)*widen)
}

// paletteColour is entry n of xterm's default palette.
func paletteColour(n int) colour {
	switch {
	case n < 16:
		return [...]colour{
			0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
			0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
		}[n]
	case n < 232:
		levels := [...]colour{0, 95, 135, 175, 215, 255}
		n -= 16
		return levels[n/36]<<16 | levels[n/6%6]<<8 | levels[n%6]
	}
	return colour(8+10*(n-232)) * 0x010101
}
