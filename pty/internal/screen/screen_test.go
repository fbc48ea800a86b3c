package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/verbatim"
)

// session collects everything that a screen gives off.
type session struct {
	*Screen
	settled, replies, raw string
}

func play(cols, rows int, writes ...string) *session {
	s := &session{Screen: New(cols, rows)}
	s.write(writes...)
	return s
}

func (s *session) write(writes ...string) {
	for _, w := range writes {
		p := []byte(w)
		r := s.Write(p)
		s.settled += string(r.Settled)
		s.replies += string(r.Replies)
		s.raw += string(r.Raw)
		clear(p) // as a caller that reuses its buffer does
	}
}

func (s *session) resize(cols, rows int) { s.settled += string(s.Resize(cols, rows)) }

// text is the whole text without its terminator.
func (s *session) text() string {
	return strings.TrimSuffix(s.settled+string(s.Live(nil)), "\n")
}

func (s *session) finish() string {
	s.settled += string(s.Finish())
	return s.settled
}

// outcome is everything that must not depend on how the input was split.
type outcome struct {
	settled, live, replies, raw string
	cursor                      Cursor
	differences                 verbatim.Differences
}

func (s *session) outcome() outcome {
	return outcome{s.settled, string(s.Live(nil)), s.replies, s.raw, s.Cursor(), s.Differences()}
}

func pieces(input string, size int) []string {
	var writes []string
	for ; len(input) > size; input = input[size:] {
		writes = append(writes, input[:size])
	}
	return append(writes, input)
}

// playEveryCut plays input whole, and checks that the outcome is the same byte
// by byte and cut in two at every position.
func playEveryCut(t *testing.T, cols, rows int, input string) *session {
	t.Helper()
	whole := play(cols, rows, input)
	want := whole.outcome()
	require.Equal(t, want, play(cols, rows, pieces(input, 1)...).outcome(), "byte by byte")
	for cut := range len(input) {
		if got := play(cols, rows, input[:cut], input[cut:]).outcome(); got != want {
			require.Equal(t, want, got, "cut at %d", cut)
		}
	}
	return whole
}

func TestProgressBarsEndAtTheirFinalState(t *testing.T) {
	s := play(80, 24)
	for i := range 1000 {
		s.write(fmt.Sprintf("\rdownloading %d/1000", i))
	}
	s.write("\r\x1b[Kok\r\n", "a\r\nb\r\n")
	for i := range 100 {
		s.write(fmt.Sprintf("\x1b[2A\x1b[2Kfirst %d\r\n\x1b[2Ksecond %d\r\n", i, i))
	}

	assert.Equal(t, "ok\nfirst 99\nsecond 99\n", s.finish())
}

func TestLongLineStaysUnbrokenAndTabIsKept(t *testing.T) {
	line := `{"a":"` + strings.Repeat("some text ", 89) + `ab"}`

	assert.Equal(t, line+"\na\tb", playEveryCut(t, 80, 5, line+"\r\na\tb\r\n").text())
}

func TestEndlessLineSettlesAsItScrolls(t *testing.T) {
	s := play(10, 2, strings.Repeat("x", 105))

	assert.Equal(t, strings.Repeat("x", 90), s.settled)
	assert.Equal(t, strings.Repeat("x", 15), string(s.Live(nil)))
}

func TestBlanksSettleOnlyWhenTextFollows(t *testing.T) {
	s := play(4, 1, "a\r\n\r\n\r\n", "         ")
	assert.Equal(t, "a\n", s.settled)

	s.write("b\r\n")
	assert.Equal(t, "a\n\n\n         b\n", s.settled)
}

func TestLiveEndsOnlyAFinishedLine(t *testing.T) {
	assert.Equal(t, ">a\nb", string(play(9, 4, "a\r\nb").Live([]byte(">"))))
	assert.Equal(t, "a\nb\n", string(play(9, 4, "a\r\nb\r\n").Live(nil)))
	assert.Equal(t, "abcd", string(play(4, 4, "abcd  ").Live(nil)))
	assert.Equal(t, "kept\n", string(play(4, 4).Live([]byte("kept\n"))))
}

func TestFinish(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"nothing":             {"\r\x1b[9Bx\b ", ""},
		"empty lines":         {"a\r\n\r\n  \r\n\r\n", "a\n\n  \n\n"},
		"erased frame":        {"a\r\nb\r\n\r\nc\x1b[2A\r\x1b[J", "a\n"},
		"unfinished line":     {"a\r\nb ", "a\nb \n"},
		"partial character":   {"a\xf0\x9f", "a\ufffd\n"},
		"partial sequence":    {"a\x1b[3", "a\n"},
		"unterminated string": {"a\x1b]oops\xe2\x82", "aoops\ufffd\n"},
		"alternate screen":    {"a\x1b[?1049h\x1b[Hb", "a\nb\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(20, 4, c.input)

			assert.Equal(t, c.want, s.finish())
			assert.Equal(t, Cursor{}, s.Cursor())
			s.write("more")
			assert.Equal(t, c.want+"more", s.text())
		})
	}
}

func TestCursor(t *testing.T) {
	for input, want := range map[string]Cursor{
		"\x1b[?7;25l":              {Hidden: true},
		"\x1b[?25l\x1b[?25h":       {},
		"\x1b[?2004h>>> ":          {Line: ">>>", Column: 4, BracketedPaste: true},
		"\x1b[?2004h\x1b[?2004l":   {},
		"\x1b[?2004h\x1bc":         {},
		"a\r\nName: ":              {Line: "Name:", Column: 6},
		"a\r\n":                    {},
		"0123456789":               {Line: "0123456789", Column: 9},
		"Continue? [y/N] ":         {Line: "Continue? [y/N]", Column: 6},
		"Continue? [y/N]\x1b[A\r":  {Line: "Continue? [y/N]"},
		"日本> ":                     {Line: "日本>", Column: 6},
		"a\x1b[?1049h\x1b[3;1H:wq": {Line: ":wq", Column: 3, Alternate: true},
	} {
		assert.Equal(t, want, play(10, 4, input).Cursor(), "%q", input)
	}
}

func TestResize(t *testing.T) {
	for name, c := range map[string]struct {
		before      string
		cols, rows  int
		after, want string
	}{
		"narrower":           {"abcdefgh\r\n12345678", 3, 4, "9", "abcdefgh\n123456789"},
		"wider":              {"0123456789abc", 20, 4, "\rX", "X123456789abc"},
		"lower":              {"a\r\nb\r\nc\r\nd", 10, 1, "e", "a\nb\nc\nde"},
		"higher":             {"a\r\nb", 10, 9, "\x1b[9;1Hc", "a\nb\n\n\n\n\n\n\nc"},
		"wrap pending":       {"0123456789", 5, 4, "a", "0123456789a"},
		"after a prompt":     {"Name: ", 4, 4, "x", "Name: x"},
		"cursor inside text": {"abcdefgh\x1b[7G", 4, 4, "X", "abcdefXh"},
		"saved cursor":       {"abcdef\x1b7gh", 4, 4, "\x1b8X", "abcdefXh"},
		"saved below text":   {"a\r\n\x1b7\x1b[H", 4, 4, "\x1b8b", "a\nb"},
		"tabs and wide":      {"日本語\tx", 3, 9, "y", "日本語\txy"},
		"partly settled":     {strings.Repeat("ab ", 20), 7, 2, "c", strings.Repeat("ab ", 20) + "c"},
		"region is reset":    {"\x1b[1;2r", 10, 5, "a\r\nb\r\nc\x1b[HX", "X\nb\nc"},
		"alternate cropped":  {"\x1b[?1049habcdef\r\n\r\nz", 3, 2, "", "abc"},
		"under alternate":    {"abcdefgh\x1b[?1049hz", 3, 2, "\x1b[?1049li", "abcdefghi"},
		"a diff's endings":   {"+a \r\r\n-b \r\n", 5, 4, "", "+a ␍\n-b "},
		"out of range":       {"ab", -1, 0, "c", "abc"},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(10, 4, c.before)
			s.resize(c.cols, c.rows)
			s.write(c.after)

			assert.Equal(t, c.want, s.text())
		})
	}
}

func TestHeldBlanksAreLimited(t *testing.T) {
	lines := play(80, 1, "a"+strings.Repeat("\r\n", 3*maxHeld)+"b").text()
	spaces := play(80, 1, "a"+strings.Repeat(" ", 80*maxHeld/16-1)+"b").text()

	assert.Equal(t, maxHeld+1, strings.Count(lines, "\n"))
	assert.Equal(t, maxHeld, strings.Count(spaces, " "))
}

func TestOneWriteSettlesABoundedAmount(t *testing.T) {
	const cols, rows = 300, 200
	for _, unit := range []string{
		"𝐀\x1b[999999999999999999999b", "x\x1b[65535S", "\x1b[999;999Hx\x1bc", "\x1b[999Cx\n", "x\n",
	} {
		input := strings.Repeat(unit, 1000)

		assert.LessOrEqual(t, len(play(cols, rows, input).settled), (cols+rows+4)*len(input), "%q", unit)
	}
}

func TestAlignmentPatternsAreLimited(t *testing.T) {
	text := play(500, 500, strings.Repeat("\x1b#8\x1b[2J", 100)).finish()

	assert.Equal(t, 4*500*500, strings.Count(text, "E"))
}

func TestLongStrings(t *testing.T) {
	editortest.Slow(t)
	data := strings.Repeat("QUJD", 3*maxString)
	for name, c := range map[string]struct{ input, want string }{
		"clipboard":          {"a\x1b]52;c;" + data + "\ab", "ab"},
		"image":              {"a\x1b]1337;File=inline=1:" + data + "\x1b\\b", "ab"},
		"sixel":              {"a\x1bP0;1q" + data + "\x1b\\b", "ab"},
		"unterminated image": {"a\x1b_G" + data + " b", "a b"},
		"unterminated title": {"a\x1b]0;" + data, "a0;" + data},
		"endless parameters": {"a\x1b[" + strings.Repeat("1;", maxSequence), "a" + strings.Repeat("1;", maxSequence)},
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{7, maxString - 1, maxString, len(c.input)} {
				s := play(80, 24, pieces(c.input, size)...)

				assert.Equal(t, c.want, s.text(), "writes of %d", size)
				assert.Equal(t, c.input, s.raw, "writes of %d", size)
			}
		})
	}
}

func TestShortSequencesAmidTextReadAsTheyDoByteByByte(t *testing.T) {
	const bytesTried = "09:;<?@m /\x1b\x7f\xb3"
	for _, first := range []byte(bytesTried) {
		for _, second := range []byte(bytesTried) {
			for lead := 1; lead <= 9; lead++ {
				input := slices.Concat([]byte(strings.Repeat("x", lead)+"\x1b["), []byte{first, second}, []byte("m and then more than sixteen bytes"))
				whole, split := New(80, 2), New(80, 2)
				var raw []byte
				for i := range input {
					raw = append(raw, split.Write(input[i:i+1]).Raw...)
				}

				require.Equal(t, string(raw), string(whole.Write(input).Raw))
				require.Equal(t, string(split.Finish()), string(whole.Finish()), "%q", input)
			}
		}
	}
}
