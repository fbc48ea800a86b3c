package screen

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/verbatim"
)

func TestDifferencesNameTheirLines(t *testing.T) {
	line := func(n int) verbatim.Lines { return verbatim.Lines{First: n, Last: n, Count: 1} }
	for file, want := range map[string]verbatim.Differences{
		"\ufeffa \t\n\n\ufffd\n":                    {},
		"\r1%\r2%\r\n\r\x1b[K\n\a\n":                {},
		"a\nb":                                      {Unended: true},
		"a\r\n\r\nb\n\n\n\n0123456789\r\n":          {CRLF: verbatim.Lines{First: 1, Last: 7, Count: 3}},
		"a\n\ncaf\xe9 au lait \xe9\n":               {NotUTF8: line(3)},
		"a\nb\x00c\n":                               {Unshown: line(2)},
		"\fa\n":                                     {Unshown: line(1)},
		"e" + strings.Repeat("\u0301", 40) + "\n":   {Unshown: line(1)},
		strings.Repeat("\t", 2*maxEdgeTabs) + "a\n": {Unshown: line(1)},
	} {
		s := playEveryCut(t, 10, 4, strings.ReplaceAll(file, "\n", "\r\n"))
		assert.Equal(t, want, s.Differences(), "%q", file)

		s.resize(3, 2)
		s.finish()
		assert.Equal(t, want, s.Differences(), "%q, resized and finished", file)
	}
}

func TestRowsThatWereWrappedHardCanBeJoined(t *testing.T) {
	for _, rows := range []int{2, 9} {
		s := play(4, rows)
		s.JoinRows(func(before, after []byte) bool { return bytes.HasPrefix(before, []byte("a")) && after[0] != 'x' })

		s.write("abcd\r\nefgh\r\nij\r\nabc\r\nbbbb\r\nabcd\r\nx\r\nabcd\r\n\r\nz")

		assert.Equal(t, "abcdefghij\nabc\nbbbb\nabcd\nx\nabcd\n\nz", s.text())
	}
}
