package linelog_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

func TestCursorGivesOnlyNewAndChangedLines(t *testing.T) {
	log, dir := newLog(t)
	log.Append([]byte("old\n"))
	cursor, err := linelog.ParseCursor(log.View([]byte("a 10%\nsteady\nb 1")).End().String())
	require.NoError(t, err)
	log.Append([]byte("a done\nsteady\n"))
	open := log.View([]byte("b 100%\nnew"))
	log.Append([]byte("b 100%\nnew"))
	log.Close()

	for _, v := range []linelog.View{open, linelog.Open(dir, 0).View(nil)} {
		assert.Equal(t, linelog.Digest{Text: "a done\nb 100%\nnew", TotalBytes: 17}, v.Digest(cursor, 128))
		assert.Equal(t, linelog.Digest{}, v.Digest(open.End(), 128))
		assert.True(t, v.Match(cursor, regexp.MustCompile(`^b 100%$`), never))
		assert.False(t, v.Match(linelog.Cursor{}, regexp.MustCompile(`old`), func() bool { return true }))
		assert.False(t, v.Match(cursor, regexp.MustCompile(`old|steady`), never))
		assert.True(t, v.Match(linelog.Cursor{}, regexp.MustCompile(`old`), never))
	}
}

func TestFailureSeenBeforeTheCursorShowsAgainAfterIt(t *testing.T) {
	log, _ := newLog(t)
	log.Append([]byte(strings.Repeat(failure, 100)))
	cursor := log.View(nil).End()
	log.Append(slices.Concat(passes(0, 50000), []byte(failure), passes(0, 60000)))

	assert.Contains(t, log.View(nil).Digest(cursor, 1024).Text, failure)
}

func TestCursorPastTheEndGivesNothing(t *testing.T) {
	long, _ := newLog(t)
	long.Append(passes(0, 100))
	short, _ := newLog(t)

	assert.Equal(t, linelog.Digest{}, short.View([]byte("text")).Digest(long.View(nil).End(), 128))
}

func TestParseCursorRefusesGarbage(t *testing.T) {
	log, _ := newLog(t)
	good := log.View([]byte("one\ntwo")).End().String()
	for _, text := range []string{"0", "12345678", "not a cursor", good[:len(good)-1], good + "A", good + "\n", strings.Repeat("A", mib)} {
		_, err := linelog.ParseCursor(text)
		assert.Error(t, err, "%.20q", text)
	}
	zero, err := linelog.ParseCursor("")
	assert.NoError(t, err)
	assert.Zero(t, zero)
	assert.NotEmpty(t, log.View(nil).End().String())
}
