package linelog_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

const mib = 1 << 20

func newLog(t testing.TB) (*linelog.Log, string) {
	dir := t.TempDir()
	log := linelog.New(dir, func(err error) { t.Error(err) })
	t.Cleanup(log.Close)
	return log, dir
}

// passes returns the lines of n passing tests, numbered from from.
func passes(from, n int) []byte {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "--- PASS: TestErrorPath%d (0.00s)\n", from+i)
	}
	return text
}

// flood appends about this many MiB, in lines of 1 KiB.
func flood(log *linelog.Log, mibs int) {
	block := bytes.Repeat([]byte(strings.Repeat("=", 1023)+"\n"), 1024)
	for range mibs {
		log.Append(block)
	}
}

const failure = "    cart_test.go:41: total = 7, want 9\n--- FAIL: TestTotal (0.00s)\n"

func whole(v linelog.View) string { return v.Digest(linelog.Cursor{}, mib).Text }

// files returns the size of each file in dir.
func files(t testing.TB, dir string) (sizes map[string]int64, total int64) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	sizes = map[string]int64{}
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		if runtime.GOOS != "windows" { // which has no such modes
			assert.Equal(t, os.FileMode(0o600), info.Mode(), entry.Name())
		}
		sizes[entry.Name()] = info.Size()
		total += info.Size()
	}
	return sizes, total
}

func TestEmptyLogLeavesNoFileAndSmallLogOne(t *testing.T) {
	for text, want := range map[string]map[string]int64{"": {}, "one\ntwo": {"log.1.0": 8}} {
		log, dir := newLog(t)
		log.Checkpoint(nil)
		log.Append([]byte(text))
		log.Close()

		sizes, total := files(t, dir)
		assert.Equal(t, want, sizes)
		assert.Equal(t, total, log.Size())
		assert.Equal(t, linelog.Digest{Text: text, TotalBytes: int64(len(text))}, log.View(nil).Digest(linelog.Cursor{}, 128))
	}
}

func TestReadPagesAndSearches(t *testing.T) {
	log, _ := newLog(t)
	log.Append(passes(1, 100000))
	v := log.View([]byte("on the screen"))

	assert.Equal(t, linelog.Page{Total: 100001, Lines: []linelog.Line{
		{Number: 100000, Text: "--- PASS: TestErrorPath100000 (0.00s)"}, {Number: 100001, Text: "on the screen"},
	}}, v.Read(100000, 200, nil, never))
	assert.Equal(t, []linelog.Line{
		{Number: 47777, Text: "--- PASS: TestErrorPath47777 (0.00s)"}, {Number: 57777, Text: "--- PASS: TestErrorPath57777 (0.00s)"},
	}, v.Read(40000, 2, regexp.MustCompile(`^--- .*7777 `), never).Lines)
	assert.Empty(t, v.Read(100002, 200, nil, never).Lines)

	var paged []byte
	for from := 1; from <= 100000; {
		before := len(paged)
		for _, line := range v.Read(from, 100001-from, nil, never).Lines {
			paged, from = append(append(paged, line.Text...), '\n'), line.Number+1
		}
		require.Greater(t, len(paged), before)
		assert.LessOrEqual(t, len(paged)-before, mib)
	}
	assert.True(t, bytes.Equal(passes(1, 100000), paged))
}

func TestLongLineLosesItsMiddle(t *testing.T) {
	for _, size := range []int{mib/4 + 1, mib / 2, 2 * mib} {
		log, _ := newLog(t)
		line := "start" + strings.Repeat("🚀", size) + "end"
		log.Append([]byte(line[:len(line)-3]))
		open := log.View([]byte("end\nnext"))
		log.Append([]byte("end\nnext"))
		log.Close()

		for _, v := range []linelog.View{open, log.View(nil)} {
			got := v.Read(1, 5, nil, never).Lines[0].Text
			head, rest, _ := strings.Cut(got, "[... ")
			count, tail, _ := strings.Cut(rest, " bytes cut ...]")
			assert.InDelta(t, mib-32, len(got), 32)
			assert.True(t, utf8.ValidString(got) && strings.HasPrefix(line, head) && strings.HasSuffix(line, tail))
			assert.Equal(t, fmt.Sprint(len(line)-len(head)-len(tail)), count)
			assert.Equal(t, "next", v.Read(2, 5, nil, never).Lines[0].Text)
			assert.EqualValues(t, len(line)+5, v.Digest(linelog.Cursor{}, 256).TotalBytes)
		}
	}
}

func TestFloodKeepsStartEndAndFailureWithinTheLimit(t *testing.T) {
	editortest.Slow(t)
	log, dir := newLog(t)
	log.Append([]byte("START\n"))
	flood(log, 12)
	log.Append([]byte(failure))
	early := log.View(nil)
	for range 16 {
		flood(log, 4)
		log.Checkpoint([]byte("live"))
		_, total := files(t, dir)
		require.LessOrEqual(t, total, int64(64*mib))
		require.Equal(t, total, log.Size())
	}
	log.Append([]byte("END"))
	open := log.View(nil)
	log.Close()

	for _, v := range []linelog.View{open, linelog.Open(dir, 0).View(nil)} {
		page := v.Read(12*1024, 1, nil, never)
		assert.Equal(t, 76*1024+4, page.Total)
		assert.InDelta(t, 18*1024, page.Dropped, 2*1024)
		assert.InDelta(t, 8*1024+page.Dropped, page.Lines[0].Number, 1500)
		assert.Empty(t, v.Read(1, 1, regexp.MustCompile("FAIL"), never).Lines)
		assert.Regexp(t, `(?s)^START\n.*\n`+regexp.QuoteMeta(failure)+`.*\nEND$`, v.Digest(linelog.Cursor{}, 4096).Text)
	}
	assert.Contains(t, early.Digest(linelog.Cursor{}, 4096).Text, "START", "a view outlives its files")
}

func TestShrunkLogKeepsItsDigest(t *testing.T) {
	log, dir := newLog(t)
	log.Append(slices.Concat(passes(0, 50000), []byte(failure), passes(50000, 50000)))
	log.Close()
	want := log.View(nil).Digest(linelog.Cursor{}, 16384)

	log.Shrink()
	log.Shrink()

	_, total := files(t, dir)
	assert.Less(t, total, int64(256<<10))
	for _, log := range []*linelog.Log{log, linelog.Open(dir, 0)} {
		assert.Equal(t, total, log.Size())
		assert.Equal(t, want, log.View(nil).Digest(linelog.Cursor{}, 16384))
		page := log.View(nil).Read(1, 100002, nil, never)
		assert.Equal(t, 100002, page.Total)
		assert.Equal(t, 100002-len(page.Lines), page.Dropped)
	}
}

func TestLogCarriesOnWithoutADisk(t *testing.T) {
	for name, mibsBeforeLoss := range map[string]int{"from the start": 0, "midway": 3} {
		t.Run(name, func(t *testing.T) {
			dir, warnings := filepath.Join(t.TempDir(), "task"), 0
			require.NoError(t, os.Mkdir(dir, 0o700))
			log := linelog.New(dir, func(error) { warnings++ })
			log.Append([]byte("START\n"))
			flood(log, mibsBeforeLoss)
			// The stored files stay readable, but their folder takes no new one.
			require.NoError(t, os.Rename(dir, dir+".away"))
			flood(log, 4)
			log.Append([]byte(failure))
			log.Checkpoint([]byte("live"))
			flood(log, 4)
			log.Append([]byte("END"))
			log.Close()
			require.NoError(t, os.Rename(dir+".away", dir))

			assert.Equal(t, 1, warnings)
			assert.Regexp(t, `(?s)^START\n.*\n`+regexp.QuoteMeta(failure)+`.*\nEND$`, log.View(nil).Digest(linelog.Cursor{}, 4096).Text)
			assert.Greater(t, log.View(nil).Read(1, 1, nil, never).Dropped, 5*1024)
		})
	}
}

func TestLastSkipsBlankLinesAndNeedsNoFiles(t *testing.T) {
	log, dir := newLog(t)
	log.Append([]byte("zero\none\n" + strings.Repeat("é", 5000) + "\n" + strings.Repeat(" \n", mib)))
	log.Append([]byte("three\nfo"))
	open := log.View([]byte("ur\n\n"))
	log.Append([]byte("ur\n\n"))
	log.Close()

	last := log.View(nil).Last(4)
	require.NoError(t, os.RemoveAll(dir))

	require.Len(t, last, 4)
	assert.Equal(t, []string{"one", last[1], "three", "four"}, last)
	assert.InDelta(t, 1020, len(last[1]), 4)
	assert.Equal(t, last, open.Last(4))
	assert.Equal(t, last[3:], open.Last(1))
}

func TestViewsDoNotChangeWhileAppendsGoOn(t *testing.T) {
	log, _ := newLog(t)
	var readers sync.WaitGroup
	defer readers.Wait()
	text := ""
	for i := range 40 {
		more := string(passes(i*500, 500)) + "unfinished "
		log.Append([]byte(more))
		text += more
		v, want := log.View([]byte("live")), text+"live"
		readers.Go(func() { assert.Equal(t, want, whole(v)) })
		if i%16 == 15 {
			log.Checkpoint(nil)
		}
	}
}
