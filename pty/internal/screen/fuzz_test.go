package screen

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// fragments are the pieces from which the seed inputs are drawn.
var fragments = strings.Split("a|word |0123456789|  |\t|\r|\n|\r\n|\b|é|日|🚀|\u0301|\xff|\xe2\x82|\u009b|\x0e|\x0f|\x18|\a|"+
	"\x1b|\x1b[|\x1b]|\x1bP|\x1b\\|\x1bPtmux;|\x1b]11;?\a|\x1b[6n|\x1b[31m|\x1b7|\x1b8|\x1bM|\x1bH|\x1bc|\x1b(0|"+
	"\x1b[A|\x1b[2B|\x1b[3C|\x1b[D|\x1b[H|\x1b[99;99H|\x1b[J|\x1b[1J|\x1b[2J|\x1b[K|\x1b[1K|\x1b[2@|\x1b[P|\x1b[2X|"+
	"\x1b[L|\x1b[2M|\x1b[S|\x1b[9T|\x1b[9b|\x1b[Z|\x1b[3g|\x1b[2;3r|\x1b[1;2r|\x1b[r|\x1b[4h|\x1b[!p|"+
	"\x1b[?6h|\x1b[?7l|\x1b[?7h|\x1b[?47h|\x1b[?47l|\x1b[?1049h|\x1b[?1049l|+|\x1b#8", "|")

// side favours tiny screens, where the edges are near, and reaches the largest.
func side(n uint8) int {
	if n == 255 {
		return maxSide
	}
	return int(n)%24 + 1
}

// FuzzScreen writes before, resizes, and writes after.
func FuzzScreen(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	input := func() string {
		var b strings.Builder
		for range 40 {
			b.WriteString(fragments[random.IntN(len(fragments))])
		}
		return b.String()
	}
	small := func() uint8 { return uint8(random.IntN(10)) }
	for range 300 {
		f.Add(input(), input(), small(), small(), small(), small(), small())
	}
	f.Add(input(), input(), uint8(255), uint8(255), uint8(0), uint8(0), uint8(0))

	f.Fuzz(func(t *testing.T, before, after string, cols, rows, newCols, newRows, size uint8) {
		whole, split := play(side(cols), side(rows)), play(side(cols), side(rows))
		whole.write(before)
		for _, piece := range pieces(before, int(size)+1) {
			split.write(piece)
			split.Live(nil)
		}
		require.LessOrEqual(t, len(whole.settled), (side(cols)+side(rows)+4)*len(before)+2*whole.patternCells)
		requireCleanText(t, whole.text())

		text, alternate := whole.text(), whole.Cursor().Alternate
		whole.resize(side(newCols), side(newRows))
		split.resize(side(newCols), side(newRows))
		if !alternate {
			require.Equal(t, visible(text), visible(whole.text()), "resizing changed the text")
		}

		whole.write(after)
		split.write(pieces(after, int(size)+1)...)
		if len(split.replies) > maxReplies {
			split.replies = whole.replies // the limit is for each write
		}
		require.Equal(t, whole.outcome(), split.outcome())
		require.Less(t, len(split.pending), maxString)
		requireCleanText(t, whole.text())
		requireCleanText(t, whole.Cursor().Line)

		text, complete := whole.text(), len(whole.pending) == 0
		finished := strings.TrimSuffix(whole.finish(), "\n")
		requireCleanText(t, finished)
		if complete {
			require.Equal(t, strings.TrimRight(text, " \t\n"), strings.TrimRight(finished, " \t\n"))
		}
	})
}

// visible drops tabs and other characters without width, of which a cell keeps
// a limited number, and blanks and returns at the end of a line.
func visible(text string) string {
	text = strings.Map(func(c rune) rune {
		if c != '\n' && widths.RuneWidth(c) == 0 {
			return -1
		}
		return c
	}, text)
	return strings.TrimRight(trailingSpaces.ReplaceAllString(text, ""), "\n")
}

var trailingSpaces = regexp.MustCompile(`(?m)[ ␍]+$`)

func requireCleanText(t *testing.T, text string) {
	t.Helper()
	require.True(t, utf8.ValidString(text), "invalid UTF-8 in %q", text)
	control := func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }
	require.False(t, strings.ContainsFunc(text, control), "a control character in %q", text)
}
