package linelog_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

func never() bool { return false }

func closedLog(t *testing.T, dir, text string) *linelog.Log {
	log := linelog.New(dir, func(err error) { t.Log(err) })
	log.Append([]byte(text))
	log.Close()
	return log
}

func TestSearchFindsWhatThePatternAloneFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	join := func(parts []string, most int) (text string) {
		for range 1 + random.IntN(most) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	var lines []string
	for range 200 {
		lines = append(lines, join([]string{"ab", "AB", "c", "ſ", "S", "é", "É", "*", "日", " ", strings.Repeat("x", 600)}, 6))
	}
	view := closedLog(t, "", strings.Join(lines, "\n")).View(nil)

	for range 400 {
		pattern := regexp.MustCompile(join([]string{"ab", "(?i)", "s", "É", "日", `\n`, `\*`, "|", "(ab|c)", "(ab)?", "(c )+", "(AB){0,2}", "(ab){2}", ".", "^", "$", "(ab|)"}, 5))
		var want []linelog.Line
		for i, line := range lines {
			if pattern.MatchString(line) || pattern.MatchString(strings.TrimRight(line, " ")) {
				want = append(want, linelog.Line{Number: i + 1, Text: line})
			}
		}

		require.Equal(t, want, view.Read(1, len(lines), pattern, never).Lines, pattern.String())
	}
}

// The search asks whether to abort as it tries the pattern, so the asks count that work.
func TestPatternWithALiteralSkipsLinesWithoutIt(t *testing.T) {
	view := closedLog(t, t.TempDir(), strings.Repeat("nothing to see on this line\n", 20_000)+"an Error\n").View(nil)
	asks := func(expression string) (n int) {
		page := view.Read(1, 10, regexp.MustCompile(expression), func() bool { n++; return false })
		require.Len(t, page.Lines, 1)
		return n
	}

	assert.Greater(t, asks(`.{0,8}[A-Z]`), 500)
	for _, expression := range []string{`.{0,80}Error.{0,80}`, `(?i).{0,80}error`, `.*(Error|panic)\b`} {
		assert.Less(t, asks(expression), 5, expression)
	}
}

func TestSearchCanBeAbortedInsideOneLongLine(t *testing.T) {
	view := closedLog(t, t.TempDir(), strings.Repeat("x", 1<<20-1)+"\n").View(nil)
	asks := 0

	page := view.Read(1, 10, regexp.MustCompile(`x$`), func() bool { asks++; return asks > 2 })

	assert.Empty(t, page.Lines)
	assert.Equal(t, 3, asks)
}

func TestLinesThatAreLostShowAsAGap(t *testing.T) {
	dir := t.TempDir()
	log := closedLog(t, dir, "one\ntwo\nthree\nfour\n")
	require.NoError(t, os.Truncate(filepath.Join(dir, "log.1.0"), 10))

	for _, view := range []linelog.View{log.View(nil), linelog.Open(dir, 4).View(nil)} {
		assert.Equal(t, "one\ntwo\n[... lines 3-4 omitted ...]", view.Digest(linelog.Cursor{}, 1000).Text)
		assert.Equal(t, 2, view.Read(1, 10, nil, never).Dropped)
		assert.NoError(t, view.Err())
	}
}

func TestLogThatWasKeptInMemoryCanBeWrittenLater(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	log := closedLog(t, dir, "one\ntwo\n")
	require.Error(t, log.Persist())
	require.NoError(t, os.Mkdir(dir, 0o700))

	require.NoError(t, log.Persist())

	assert.Equal(t, "one\ntwo", linelog.Open(dir, 0).View(nil).Digest(linelog.Cursor{}, 1000).Text)
}
