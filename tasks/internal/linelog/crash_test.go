package linelog_test

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// The log is opened while its writer still has it, which is how a crash leaves it.

func TestCrashKeepsTheCheckpoint(t *testing.T) {
	log, dir := newLog(t)
	log.Append([]byte("one\ntw"))
	log.Checkpoint([]byte("o\nthree"))
	cursor := log.View([]byte("o\nthree")).End()

	v := linelog.Open(dir, 0).View(nil)

	assert.Equal(t, "one\ntwo\nthree", whole(v))
	assert.Equal(t, linelog.Digest{}, v.Digest(cursor, 128))
}

func TestCrashRepeatsNoLineThatWasStoredAfterTheCheckpoint(t *testing.T) {
	log, dir := newLog(t)
	log.Append([]byte("one\n"))
	log.Checkpoint([]byte("erased\ntwo\nthree"))
	checkpoint, err := os.ReadFile(filepath.Join(dir, "log.live"))
	require.NoError(t, err)

	for _, step := range []struct{ text, want string }{
		{"two\n", "one\nerased\ntwo\nthree"},
		{"three\nfour\n", "one\ntwo\nthree\nfour"},
	} {
		log.Append([]byte(step.text))
		log.Checkpoint([]byte("never saved"))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "log.live"), checkpoint, 0o600))

		assert.Equal(t, step.want, whole(linelog.Open(dir, 0).View(nil)))
	}
}

func TestCloseSupersedesTheCheckpoint(t *testing.T) {
	log, dir := newLog(t)
	log.Checkpoint([]byte("a\nfull\nscreen"))
	log.Append([]byte("done"))
	log.Close()

	assert.Equal(t, "done", whole(linelog.Open(dir, 0).View(nil)))
}

func TestDamagedFilesGiveWhatCanBeRead(t *testing.T) {
	log, dir := newLog(t)
	log.Append(passes(1, 100000))
	log.Close()
	paths, err := filepath.Glob(filepath.Join(dir, "log.*.*"))
	require.NoError(t, err)
	require.Len(t, paths, 4)
	require.NoError(t, os.Truncate(paths[0], 50))
	require.NoError(t, os.Remove(paths[1]))

	page := linelog.Open(dir, 0).View(nil).Read(1, 2, nil, never)

	assert.Equal(t, 100000, page.Total)
	assert.Equal(t, page.Lines[1].Number-2, page.Dropped)
	assert.Equal(t, string(passes(page.Lines[1].Number, 1)), page.Lines[1].Text+"\n")
	assert.Equal(t, linelog.Page{}, linelog.Open(filepath.Join(dir, "missing"), 0).View(nil).Read(1, 2, nil, never))
}

func FuzzOpen(f *testing.F) {
	f.Add("one\n\xff\x00\ntw", "chipd-log 1 5 20 0\n4 4\na\nb\n", "chipd-log 1 2 9 0\n1 9\nerror: x\n")
	f.Add("", "chipd-log 1 72057594037927936 1 1\n72057594037927936 1\n\n", "chipd-log 1 -1 0 0\n")
	f.Fuzz(func(t *testing.T, segment, live, index string) {
		dir := t.TempDir()
		for name, text := range map[string]string{"log.1.0": segment, "log.3.7": segment, "log.live": live, "log.index": index} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		v := linelog.Open(dir, 0).View(nil)

		text := v.Digest(linelog.Cursor{}, 128).Text
		assert.True(t, len(text) <= 128 && utf8.ValidString(text), text)
		page := v.Read(1, 100, nil, never)
		assert.GreaterOrEqual(t, page.Dropped, 0)
		assert.GreaterOrEqual(t, page.Total-page.Dropped, len(page.Lines))
		assert.LessOrEqual(t, len(v.Last(3)), 3)
	})
}
