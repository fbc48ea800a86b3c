package plain

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inPieces returns the whole text of input that comes size bytes at a time.
func inPieces(t *testing.T, input string, size int) string {
	t.Helper()
	var text Text
	var all []byte
	for piece := range slices.Chunk([]byte(input), size) {
		settled := text.Write(piece)
		require.True(t, utf8.Valid(settled))
		require.Less(t, len(text.pending), maxSequence)
		all = append(all, settled...)
		clear(piece) // as a caller that reuses its buffer does
	}
	return string(append(all, text.Finish()...))
}

var long = strings.Repeat("x", maxSequence)

var cases = map[string]struct{ input, want string }{
	"nothing":           {"", ""},
	"blanks":            {"a \t\n\n  \n\tb  ", "a \t\n\n  \n\tb  \n"},
	"long line":         {long + "\n", long + "\n"},
	"carriage returns":  {"a\r\n1%\r2%\n", "a␍\n1%␍2%\n"},
	"other controls":    {"a\x00\b\a\x7f\u009bb\n", "a␀␈␇␡\ufffdb\n"},
	"not ASCII":         {"é日🚀\n", "é日🚀\n"},
	"invalid":           {"caf\xe9\n\xf0\x9f", "caf\ufffd\n\ufffd\ufffd\n"},
	"colours and moves": {"\x1b[1;31ma\x1b(B\x1b[m\x1b[2Kb\x1b7\n\x1b[0m", "ab\n"},
	"link and title":    {"\x1b]0;é\a\x1b]8;;file:///x\x1b\\a\x1b]8;;\x1b\\\n", "a\n"},
	"broken sequences":  {"\x1b[3\n\x1b]0;a\n\x1bé\x1b]b\x1b[mc\x1b[", "␛[3\n␛]0;a\n␛é␛]bc␛[\n"},
	"endless string":    {"\x1b]" + long + "\a", "␛]" + long + "␇\n"},
}

func TestLinesComeAsWritten(t *testing.T) {
	for name, c := range cases {
		for _, size := range []int{1, 2, 3, 1 << 20} {
			assert.Equal(t, c.want, inPieces(t, c.input, size), "%s, in pieces of %d", name, size)
		}
	}
}

func TestUnfinishedLineSettlesAtOnce(t *testing.T) {
	var text Text

	assert.Equal(t, "a\nName: ", string(text.Write([]byte("a\nName: \x1b["))))
}

func FuzzAnySplit(f *testing.F) {
	for _, c := range cases {
		f.Add(c.input, uint8(4))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		text := inPieces(t, input, len(input)+1)

		require.Equal(t, text, inPieces(t, input, int(size)+1))
		require.False(t, strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }))
		require.True(t, text == "" || strings.HasSuffix(text, "\n"), "the last line is not ended")
		require.GreaterOrEqual(t, strings.Count(text, "\n"), strings.Count(input, "\n"), "a line is lost")
	})
}

func TestEveryByteReadsTheSameAnywhereInALongLine(t *testing.T) {
	for c := range 256 {
		var alone Text
		want := string(alone.Write([]byte{byte(c), '\n'}))
		for at := range 17 {
			var text Text
			before, after := strings.Repeat("x", at), strings.Repeat("y", 32)
			assert.Equal(t, before+want+after, string(text.Write([]byte(before+string([]byte{byte(c)})+"\n"+after))), "byte %d at %d", c, at)
		}
	}
}
