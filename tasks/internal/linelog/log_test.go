package linelog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

func newLog(t testing.TB) (*linelog.Log, string) {
	dir := t.TempDir()
	log := linelog.New(dir, func(err error) { t.Error(err) })
	t.Cleanup(log.Close)
	return log, dir
}

// passes returns the lines of n passing tests.
func passes(from, n int) []byte {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "--- PASS: TestErrorPath%d (0.00s)\n", from+i)
	}
	return text
}

func TestDigestKeepsBothEndsAroundAHugeLine(t *testing.T) {
	log, _ := newLog(t)
	log.Append([]byte("FIRST\n" + strings.Repeat("x", 5<<20) + "\n"))
	log.Append(passes(0, 50000))
	log.Append([]byte("error: LAST"))
	log.Close()

	d := log.View(nil).Digest(linelog.Cursor{}, 1024)

	assert.LessOrEqual(t, len(d.Text), 1024)
	assert.Regexp(t, `(?s)^FIRST\n.* omitted \.\.\.\]\n.*\nerror: LAST$`, d.Text)
	assert.EqualValues(t, 6+5<<20+1+len(passes(0, 50000))+11, d.TotalBytes)
}
