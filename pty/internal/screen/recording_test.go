package screen

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func readTestdata(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

// asInXterm writes a text as xterm.js does, which keeps no tabs, and cannot tell
// the blanks that were written from those of an empty screen.
func asInXterm(text string) string {
	var out strings.Builder
	column := 0
	for _, c := range text {
		switch c {
		case '\t':
			out.WriteString(strings.Repeat(" ", 8-column%8))
			column = 0
		case '\n':
			out.WriteRune(c)
			column = 0
		default:
			out.WriteRune(c)
			column += widths.RuneWidth(c)
		}
	}
	return strings.TrimRight(trailingSpaces.ReplaceAllString(out.String(), ""), "\n") + "\n"
}

// The expected text comes from testdata/expected.mjs.
func TestRecordingsReadAsInXterm(t *testing.T) {
	editortest.Slow(t)
	for _, name := range []string{"bash", "cargo", "git", "gotest", "less", "npm", "vim"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input := readTestdata(t, name+".raw")

			text := playEveryCut(t, 80, 24, input).finish()
			assert.Equal(t, readTestdata(t, name+".txt"), asInXterm(text))

			if leave := strings.LastIndex(input, "\x1b[?1049l"); leave >= 0 {
				text := playEveryCut(t, 80, 24, input[:leave]).finish()
				assert.Equal(t, readTestdata(t, name+".alt.txt"), asInXterm(text))
			}
		})
	}
}
