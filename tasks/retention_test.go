//go:build unix

package tasks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

const shelfDay = 24 * time.Hour

func TestChatKeepsItsLast200FinishedTasksAndEveryPendingOne(t *testing.T) {
	editortest.Slow(t)
	s := newShelf(t)
	gone := s.server()
	gone.put(shelfPending("pending", shelfDay), "")
	oldest := gone.put(shelfCommitted("oldest", 10*time.Hour), "")
	for i := range 204 {
		gone.put(shelfCommitted(fmt.Sprint(i), time.Hour-time.Duration(i)*time.Second), "")
	}
	gone.leave()

	ids := shelfIDs(s.manager())

	require.Len(t, ids, 200)
	assert.Equal(t, []string{"pending", "5", "6"}, ids[:3])
	assert.NoDirExists(t, oldest)
}

func TestTasksExpireAfter7DaysAndPendingOnesAfter30(t *testing.T) {
	for name, check := range map[string]func(*Manager){
		"on take-over": func(m *Manager) { m.List("chat") },
		"in a sweep":   func(m *Manager) { m.retention.sweep(t.Context(), time.Now(), sweepTo) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShelf(t)
			kept := []string{s.put(shelfCommitted("a", 7*shelfDay-time.Hour), ""), s.put(shelfPending("b", 30*shelfDay-time.Hour), "")}
			s.put(shelfCommitted("c", 7*shelfDay+time.Hour), "")
			s.put(shelfPending("d", 30*shelfDay+time.Hour), "")

			check(s.manager())

			left, err := filepath.Glob(filepath.Join(filepath.Dir(kept[0]), "*"))
			require.NoError(t, err)
			assert.ElementsMatch(t, kept, left)
		})
	}
}

func TestRunningServerSweepsByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newShelf(t)
		folder := s.put(shelfPending("a", 30*shelfDay-time.Minute), "")
		m := s.manager()
		before := m.Chats("chat")[0]
		require.Len(t, before.Chips, 1)

		time.Sleep(sweepInterval + time.Minute)

		assert.Empty(t, m.Chat("chat").Chips)
		assert.Greater(t, m.Chat("chat").Revision, before.Revision)
		assert.NoDirExists(t, folder)
	})
}

// shelfLog is about a megabyte, with a failure in the middle.
var shelfLog = func() string {
	var text strings.Builder
	for i := range 10_000 {
		if i == 5_000 {
			text.WriteString("main.c:7:1: error: the needle\n")
		}
		fmt.Fprintf(&text, "step %d %s\n", i, strings.Repeat("and so on ", 9))
	}
	return text.String()
}()

func shelfUsage(t *testing.T, m *Manager) (total int64) {
	for _, usage := range m.storage.store.Survey(t.Context()) {
		total += usage.Size
	}
	return total
}

func TestOverTheLimitOldestLogsGoAndAPendingResultKeepsItsDigest(t *testing.T) {
	for _, owner := range []string{"this server", "none"} {
		t.Run(owner, func(t *testing.T) {
			t.Parallel()
			s := newShelf(t)
			pending := s.put(shelfPending("pending", 3*time.Hour), shelfLog)
			old := s.put(shelfCommitted("old", 2*time.Hour), shelfLog)
			recent := s.put(shelfCommitted("recent", time.Hour), shelfLog)
			m := s.manager()
			if owner != "none" {
				m.List("chat")
			}

			limit := int64(2 * len(shelfLog))
			m.retention.sweep(t.Context(), time.Now(), limit)
			assert.LessOrEqual(t, shelfUsage(t, m), limit)
			assert.NoFileExists(t, filepath.Join(pending, "log.1.0"))
			assert.NoFileExists(t, filepath.Join(old, "log.1.0"))
			assert.FileExists(t, filepath.Join(recent, "log.1.0"))

			m.retention.sweep(t.Context(), time.Now(), 0)
			require.Equal(t, []string{"pending"}, shelfIDs(m))
			assert.NoDirExists(t, old)
			assert.Regexp(t, `(?s)^step 0 .*error: the needle.*step 9999 `, m.Undelivered("chat").Results[0].Digest(4096))
		})
	}
}

func TestSweepCoversAllWorkspacesButSparesLiveServers(t *testing.T) {
	s := newShelf(t)
	elsewhere := s
	elsewhere.workspace = "/elsewhere"
	abandoned := elsewhere.put(shelfCommitted("abandoned", time.Hour), "text")
	owned := elsewhere.server().put(shelfCommitted("owned", 100*shelfDay), shelfLog)

	s.manager().retention.sweep(t.Context(), time.Now(), 0)

	assert.NoDirExists(t, abandoned)
	assert.FileExists(t, filepath.Join(owned, "log.1.0"))
}

func TestSweepDeletesWhatWasSetAsideAWeekLater(t *testing.T) {
	s := newShelf(t)
	folder := s.put(shelfPending("a", 0), "text")
	require.NoError(t, os.Truncate(filepath.Join(folder, "task.json"), 9))
	m := s.manager()

	m.retention.sweep(t.Context(), time.Now(), 0)
	m.retention.sweep(t.Context(), time.Now(), 0)
	require.FileExists(t, filepath.Join(folder, "task.json.damaged"))
	require.NoError(t, os.Chtimes(folder, time.Time{}, time.Now().Add(-8*shelfDay)))
	m.retention.sweep(t.Context(), time.Now(), 0)

	assert.NoDirExists(t, folder)
}

func TestOneWorkspacesFloodCostsAnotherNoLog(t *testing.T) {
	s := newShelf(t)
	quiet := s
	quiet.workspace = "/quiet"
	oldest := quiet.put(shelfCommitted("oldest", 9*time.Hour), shelfLog)
	for i := range 5 {
		s.put(shelfCommitted(fmt.Sprint("flood", i), time.Hour), shelfLog)
	}
	m, limit := s.manager(), int64(3*len(shelfLog))

	m.retention.sweep(t.Context(), time.Now(), limit)

	assert.LessOrEqual(t, shelfUsage(t, m), limit)
	assert.FileExists(t, filepath.Join(oldest, "log.1.0"))
}
