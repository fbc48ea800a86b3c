// Package plain turns the bytes that a program writes to a pipe into its lines
// as written. It is to a pipe what the screen is to a terminal.
//
// The text is valid UTF-8 and does not depend on where writes split the bytes.
// Escape sequences are dropped, and invalid bytes become U+FFFD. Tabs, blanks
// and empty lines stay. Other control characters are shown by their Unicode
// pictures, so a carriage return reads "␍".
package plain

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/chipd/chipd/internal/verbatim"
)

const (
	bel = 0x07
	esc = 0x1b
	del = 0x7f

	// maxSequence is the longest escape sequence in bytes. A longer one is shown.
	maxSequence = 4096
	// maxKeptBuffer is the largest buffer that the next call reuses.
	maxKeptBuffer = 256 << 10
)

// Text is the text of one pipe. The zero value is ready. It is not safe for
// concurrent use.
type Text struct {
	pending []byte // an incomplete sequence or character, under maxSequence bytes
	open    bool   // the last line is unfinished
	out     []byte

	differences verbatim.Differences
	lines       int // that have ended, up to out[counted]
	counted     int
	returned    bool // the text ends in a carriage return
}

// Write returns the text of the next bytes, which may end inside a line. It does
// not keep or change p. The result is valid until the next call.
func (t *Text) Write(p []byte) (settled []byte) {
	if len(t.pending) > 0 {
		p = append(t.pending, p...)
	}
	t.pending = bytes.Clone(t.convert(p, false))
	return t.out
}

// Differences describes all the text so far, also after Finish.
func (t *Text) Differences() verbatim.Differences {
	d := t.differences
	d.Unended = t.open
	return d
}

// line returns the number of the line that the next text belongs to.
func (t *Text) line() int {
	t.lines += bytes.Count(t.out[t.counted:], []byte("\n"))
	t.counted = len(t.out)
	return t.lines + 1
}

// Finish ends the output and returns what was held back, with the last line
// ended. Nothing may be written afterwards.
func (t *Text) Finish() (settled []byte) {
	t.convert(t.pending, true)
	if t.open {
		t.out = append(t.out, '\n')
	}
	return t.out
}

// convert sets t.out to the text of p. Unless p is the last of the output, it
// stops at an incomplete sequence or character and returns the rest.
func (t *Text) convert(p []byte, last bool) (rest []byte) {
	t.line()
	t.out, t.counted = t.out[:0], 0
	if cap(t.out) > maxKeptBuffer {
		t.out = nil
	}
	for len(p) > 0 {
		n, complete := t.convertNext(p)
		if !complete && !last {
			break
		}
		if !complete {
			n = t.convertCharacter(p)
		}
		p = p[n:]
	}
	if len(t.out) > 0 {
		t.open = t.out[len(t.out)-1] != '\n'
	}
	return p
}

// convertNext takes the run of ASCII text, the sequence or the character at the
// start of p and returns its length, unless more bytes are needed to tell.
func (t *Text) convertNext(p []byte) (n int, complete bool) {
	if n = asciiLen(p); n > 0 {
		if t.returned && p[0] == '\n' {
			t.differences.CRLF.Add(t.line())
		}
		t.out, t.returned = append(t.out, p[:n]...), false
		return n, true
	}
	if p[0] == esc {
		n, complete = sequenceLen(p)
		if n > 0 || !complete {
			return n, complete
		}
	}
	if !utf8.FullRune(p) {
		return 0, false
	}
	return t.convertCharacter(p), true
}

// asciiLen returns the length of the printable ASCII, tabs and newlines at the start of p.
func asciiLen(p []byte) (n int) {
	for n+16 <= len(p) {
		block := (*[16]byte)(p[n:])
		if (unprintable(binary.LittleEndian.Uint64(block[:8]))|unprintable(binary.LittleEndian.Uint64(block[8:])))&(0x80*eachByte) != 0 {
			break
		}
		n += 16
	}
	for n < len(p) && (p[n] >= ' ' && p[n] < del || p[n] == '\n' || p[n] == '\t') {
		n++
	}
	return n
}

const eachByte = 0x0101010101010101

// unprintable has a top bit set if one of the eight bytes is not such a character.
func unprintable(w uint64) uint64 {
	atLeast := func(c uint64) uint64 { return w + (0x80-c)*eachByte }
	return w | atLeast(del) | ^atLeast('\t') | atLeast('\n'+1)&^atLeast(' ')
}

// convertCharacter takes a control or non-ASCII character and returns its length.
func (t *Text) convertCharacter(p []byte) int {
	c, n := utf8.DecodeRune(p)
	t.returned = c == '\r'
	switch {
	case c == utf8.RuneError && n == 1:
		t.differences.NotUTF8.Add(t.line())
	case c < ' ':
		c += '␀'
	case c == del:
		c = '␡'
	case unicode.IsControl(c): // C1 controls have no pictures
		c = utf8.RuneError
		t.differences.Unshown.Add(t.line())
	}
	t.out = utf8.AppendRune(t.out, c)
	return n
}

// sequenceLen returns the length of the escape sequence at the start of p, or 0
// if the ESC there starts none. It is not complete if more bytes are needed to tell.
func sequenceLen(p []byte) (n int, complete bool) {
	p = p[:min(len(p), maxSequence)]
	if len(p) < 2 {
		return 0, false
	}
	switch p[1] {
	case '[':
		n, complete = controlLen(p, 2, '@')
	case ']', 'P', '_', '^', 'X':
		n, complete = stringLen(p)
	default:
		n, complete = controlLen(p, 1, '0')
	}
	return n, complete || len(p) == maxSequence
}

// controlLen is sequenceLen for parameters from p[i] on, up to a final byte.
func controlLen(p []byte, i int, firstFinal byte) (n int, complete bool) {
	for i < len(p) && p[i] >= ' ' && p[i] < firstFinal {
		i++
	}
	if i < len(p) && p[i] >= firstFinal && p[i] < del {
		return i + 1, true
	}
	return 0, i < len(p)
}

// stringLen is sequenceLen for a title, a link and the like, which BEL or ST ends.
func stringLen(p []byte) (n int, complete bool) {
	i := 2
	for i < len(p) && p[i] >= ' ' {
		i++
	}
	switch rest := p[i:]; {
	case len(rest) == 0 || string(rest) == "\x1b":
		return 0, false
	case rest[0] == bel:
		return i + 1, true
	case rest[0] == esc && rest[1] == '\\':
		return i + 2, true
	default:
		return 0, true
	}
}
