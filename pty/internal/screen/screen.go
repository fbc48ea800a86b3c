// Package screen turns the bytes that a program writes to its terminal into the
// text that a person would have seen, and answers the program's queries.
//
// At any time the whole text is everything settled so far followed by
// [Screen.Live]. It is valid UTF-8 with no control characters but "\n" and
// "\t". A line that was written straight through is as written, or else
// [Screen.Differences] says how it is not; other lines have no blanks at their
// end. Empty lines at the end of the text wait for Finish. The text does not
// depend on where writes split the bytes. Soft wraps are undone, so settled text
// can end in the middle of a line.
//
// The package knows no processes and does no I/O.
package screen

import (
	"bytes"

	"github.com/chipd/chipd/internal/verbatim"
)

const (
	maxSide = 1000 // columns or rows

	// maxKeptBuffer is the largest buffer that is reused by the next call.
	maxKeptBuffer = 256 << 10
)

// Screen is a terminal without colours or scrollback. It is not safe for
// concurrent use.
type Screen struct {
	cols, rows int
	main, alt  grid
	grid       *grid // the active one
	state
	text transcript // what has left the main grid

	cleared      int // see Result
	patternCells int // filled by alignment patterns so far

	pending  []byte // an incomplete sequence or character, under maxString bytes
	skipping bool   // inside a bulk string that outgrew maxString

	joined, raw, replies []byte // reused between writes
}

// state is what a full reset puts back. Apart from bottom, zero is the default.
type state struct {
	// x equals cols once the last column is written; the next character wraps.
	x, y        int
	top, bottom int // the scroll region, inclusive
	charsets    charsets
	tabStops    []bool // nil means every eighth column

	noWrap, insert, origin, newline, hidden, bracketedPaste bool

	homed bool // the cursor was addressed to the top left and nothing printed since
	last  rune // the last character printed, for REP
}

// Result is what one write gave off. Its slices are valid until the next call
// on the Screen.
type Result struct {
	// Settled is the text that left the screen for good. It ends in "\n" when it
	// ends at a finished line. Beyond what the screen showed or held back before
	// the write, and alignment patterns, it has at most cols+rows+4 bytes for each
	// byte of input.
	Settled []byte
	// Cleared is how many bytes of Settled there were when the main screen was
	// last cleared. It is 0 if this write cleared no text.
	Cleared int
	// Replies holds the answers to queries, to be typed into the terminal.
	// Answers that would take it past 16 KiB are dropped.
	Replies []byte
	// Raw is the input without its queries, for terminals that show it. It may
	// alias the input. An incomplete sequence or character is held back.
	Raw []byte
}

// Cursor describes where the next character would go.
type Cursor struct {
	// Line is the unwrapped line that the cursor is on, as far as it is still on
	// the screen, without trailing blanks.
	Line      string
	Column    int  // 0-based, on the cursor's row
	Alternate bool // the alternate screen is active
	Hidden    bool
	// BracketedPaste says that the program wants pasted text between "ESC [200~"
	// and "ESC [201~".
	BracketedPaste bool
}

// New returns a blank screen. Both sides are clamped to 1..1000.
func New(cols, rows int) *Screen {
	s := &Screen{cols: clampSide(cols), rows: clampSide(rows)}
	s.main = newGrid(s.rows)
	s.grid = &s.main
	s.bottom = s.rows - 1
	return s
}

func clampSide(n int) int { return min(max(n, 1), maxSide) }

// A JoinFunc reports whether two rows are one line that was wrapped by a newline at
// the right edge, as Windows' consoles do. It must not keep them.
type JoinFunc func(before, after []byte) bool

// JoinRows has the function asked about each newline that follows a full row.
func (s *Screen) JoinRows(joins JoinFunc) { s.text.joins = joins }

// Write shows the next bytes of output. It does not keep or change p.
func (s *Screen) Write(p []byte) Result {
	s.recycle()
	if len(s.pending) > 0 {
		s.joined = append(append(s.joined, s.pending...), p...)
		p = s.joined
	}
	raw := s.parse(p)
	return Result{Settled: s.text.out, Cleared: s.cleared, Replies: s.replies, Raw: raw}
}

// Live appends the text that is still on the screen to dst: the main screen's,
// then the alternate screen's while that is active. It ends in "\n" only if the
// cursor has moved below the last line. Live changes nothing.
func (s *Screen) Live(dst []byte) []byte {
	t := s.text.fork(dst)
	s.transcribe(&t, 0)
	if !s.cursorBelowText() && len(t.out) > len(dst) {
		return bytes.TrimSuffix(t.out, []byte("\n"))
	}
	return t.out
}

// Differences describes all the text so far, or after Finish the text that it ended.
func (s *Screen) Differences() verbatim.Differences {
	t := s.text.fork(nil)
	s.transcribe(&t, 0)
	t.differences.Unended = t.differences.Unended || !s.cursorBelowText()
	return t.differences
}

// Finish ends the output and returns what Live would give, with its last line
// ended and the blanks and empty lines that were written straight through. A
// partial character becomes U+FFFD and an unterminated string is shown. The
// screen is then blank. The slice is valid until the next call.
func (s *Screen) Finish() (settled []byte) {
	s.recycle()
	s.flushPending()
	rows := 0
	if r := s.row(); !s.alternate() {
		rows = s.y + 1
		r.finished, r.returns = len(r.cells) > 0 && (r.finished || s.x == len(r.cells)), 0
	}
	s.text.differences.Unended = !s.cursorBelowText()
	s.transcribe(&s.text, rows)
	s.text.addBlankLines(s.text.written)
	text := s.text
	*s = *New(s.cols, s.rows)
	s.grid, s.text.differences = &s.main, text.differences
	return text.out
}

// Cursor reports the cursor's line and column.
func (s *Screen) Cursor() Cursor {
	y := s.y
	for y > 0 && s.grid.wraps(y-1) {
		y--
	}
	var line []byte
	for more := true; more && y < s.rows; y++ {
		line = s.grid.peek(y).appendText(line, s.cols)
		more = s.grid.wraps(y)
	}
	return Cursor{
		Line: string(trimBlanks(line)), Column: s.column(),
		Alternate: s.alternate(), Hidden: s.hidden, BracketedPaste: s.bracketedPaste,
	}
}

func (s *Screen) alternate() bool { return s.grid == &s.alt }

// column is the column in which the cursor is drawn.
func (s *Screen) column() int { return min(s.x, s.cols-1) }

// transcribe adds the screen's text, with at least so many rows of the main one.
func (s *Screen) transcribe(t *transcript, rows int) {
	t.addGrid(&s.main, rows)
	if s.alternate() {
		t.addGrid(&s.alt, 0)
	}
}

func (s *Screen) cursorBelowText() bool {
	y := s.grid.usedRows()
	for y > 0 && y <= s.y && s.grid.wraps(y-1) {
		y++
	}
	return s.y >= y && (y > 0 || s.alternate() || !s.text.open)
}

// flushPending gives up waiting for the rest of a sequence or character.
func (s *Screen) flushPending() {
	for len(s.pending) > 1 && s.pending[0] == esc && startsString(s.pending[1]) {
		s.parse(bytes.Clone(s.pending[2:]))
	}
	if len(s.pending) > 0 && s.pending[0] != esc {
		s.printInvalid()
	}
}

// recycle empties the buffers that the previous call handed out.
func (s *Screen) recycle() {
	s.cleared = 0
	for _, b := range [...]*[]byte{&s.text.out, &s.joined, &s.raw, &s.replies} {
		*b = (*b)[:0]
		if cap(*b) > maxKeptBuffer {
			*b = nil
		}
	}
}
