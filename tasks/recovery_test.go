//go:build unix

package tasks

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

// shelf is a state folder, filled without running anything.
type shelf struct {
	t         *testing.T
	dir       string
	workspace string
	log       *bytes.Buffer // written on the test's goroutine only
}

func newShelf(t *testing.T) shelf { return shelf{t, t.TempDir(), "/project", new(bytes.Buffer)} }

func (s shelf) manager() *Manager {
	m := NewManager(Config{
		StateDir: s.dir, Workspace: s.workspace, Log: slog.New(slog.NewTextHandler(s.log, nil)),
		StorageFailed: func(err error) { assert.NoError(s.t, err) },
	})
	s.t.Cleanup(m.Close)
	return m
}

// shelfServer stands for another server, which lives until leave is called.
type shelfServer struct {
	t     *testing.T
	store *store.Store
	leave func()
}

func (s shelf) server() shelfServer {
	opened, err := store.Open(s.dir, s.workspace, slog.Default())
	require.NoError(s.t, err)
	server := shelfServer{s.t, opened, sync.OnceFunc(opened.Close)}
	s.t.Cleanup(server.leave)
	return server
}

// put stores a task and returns its folder.
func (s shelfServer) put(record store.Record, output string) string {
	folder, err := s.store.NewFolder(record.ChatID)
	require.NoError(s.t, err)
	log := linelog.New(folder, func(err error) { assert.NoError(s.t, err) })
	log.Append([]byte(output))
	log.Close()
	require.NoError(s.t, s.store.Save(folder, record))
	return folder
}

// put stores a task of a server that is gone.
func (s shelf) put(record store.Record, output string) string {
	server := s.server()
	defer server.leave()
	return server.put(record, output)
}

func shelfPending(id string, age time.Duration) store.Record {
	at := time.Now().Add(-age)
	return store.Record{
		ID: id, ChatID: "chat", Command: "make", Dir: "/", Delivery: "attach", StartedAt: at, Chip: "shown",
		Outcome: &store.Outcome{Reason: "exited", ExitCode: new(1), EndedAt: at},
	}
}

func shelfCommitted(id string, age time.Duration) store.Record {
	record := shelfPending(id, age)
	record.Chip, record.Delivered = "removed", true
	return record
}

func shelfIDs(m *Manager) (ids []string) {
	for _, s := range m.List("chat") {
		ids = append(ids, s.ID)
	}
	return ids
}

// The folders in testdata must never change: a later format gets one beside them.
func TestVersion1OpensWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The clock is set to the fixture's day, so that its tasks never expire.
		time.Sleep(time.Until(time.Date(2026, 12, 25, 15, 0, 0, 0, time.UTC)))
		s := newShelf(t)
		require.NoError(t, os.CopyFS(s.dir, os.DirFS("testdata/v1")))
		m := s.manager()

		var got []string
		byID := map[string]Snapshot{}
		for _, task := range m.List("") {
			byID[task.ID] = task
			got = append(got, shelfSummary(t, m, task))
		}

		assert.Equal(t, []string{
			`passed completed exited &{0 } shown pending=true "héllo 🚀"`,
			`failed failed exited &{3 } shown pending=true "error: no"`,
			`crashed failed signaled &{139 SIGSEGV} shown pending=true ""`,
			`slow failed timedOut &{143 SIGTERM} shown pending=true ""`,
			`cancelled cancelled cancelled &{143 SIGTERM} shown pending=false ""`,
			`committed completed exited &{0 } removed pending=false "sent"`,
			`dismissed completed exited &{0 } removed pending=false "unwanted"`,
			`parent completed exited &{0 } removed pending=false "started"`,
			`t646s5oq6e completed exited <nil> shown pending=false ""`,
			`half-read completed exited &{0 } shown pending=true "first|second"`,
			`shrunk failed exited &{2 } shown pending=true "start|error: in the gap|end"`,
			`gapped failed interrupted <nil> shown pending=true "start|end"`,
			`server failed interrupted <nil> shown pending=true "1|2|3|4|5|http://localhost:3000/|waiting"`,
		}, got)
		assert.Equal(t, Snapshot{
			ID: "passed", ChatID: "chat", Command: "echo 'héllo 🚀'", Dir: "/", Intent: "Say hello", Delivery: Attach, Backgrounded: true, PID: 10008,
			StartedAt: time.Date(2026, 12, 25, 14, 48, 2, 628901807, time.UTC), Pending: true,
			Outcome: &Outcome{Reason: ReasonExited, Exit: &Exit{}, EndedAt: time.Date(2026, 12, 25, 14, 48, 2, 659572110, time.UTC), LastLines: []string{"héllo 🚀"}},
		}, byID["passed"])
		assert.True(t, byID["committed"].Delivered)
		assert.Equal(t, "t646s5oq6e", byID["parent"].Outcome.LeftoverID)
		assert.Equal(t, []int{4321}, byID["gapped"].Outcome.Survivors)
		assert.Equal(t, "http://localhost:3000/", byID["server"].URL)
		assert.Equal(t, "An agent", m.Chat("agent").Title)
		assert.Empty(t, m.ClaimWakes("chat", func(int) bool { return true }), "failed has woken its chat before")
		digests := map[string]string{}
		for _, result := range m.Undelivered("chat").Results {
			digests[result.Task.ID] = result.Digest(1000)
		}
		assert.Equal(t, "second", digests["half-read"])
		assert.Contains(t, digests["gapped"], "error: in the gap")
		assert.Empty(t, s.log.String())
	})
}

// The fixture is from the release that had a host for each folder: one agent had a host of its
// own in /srv/project/web, and a second one there joined that of /srv/project.
func TestVersion1OfSeveralHostsOpensWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)))
		s := newShelf(t)
		require.NoError(t, os.CopyFS(s.dir, os.DirFS("testdata/v1-shared")))
		require.ElementsMatch(t, []string{"/srv/project", "/srv/project/web"}, StoredWorkspaces(s.dir, ""))
		const joined = "mcp-6b963cc1c2d7d3a4"
		require.Equal(t, []string{"/srv/project"}, StoredWorkspaces(s.dir, joined))

		var got []string
		for _, s.workspace = range []string{"/srv/project/web", "/srv/project"} {
			m := s.manager()
			for _, task := range m.List("") {
				got = append(got, fmt.Sprint(task.Status(), " ", task.Pending, " ", task.Outcome.LastLines, task.Problems.List(), task.Outcome.Sandbox.Blocked))
			}
			if s.workspace == "/srv/project" {
				assert.Equal(t, "/srv/project/web/src", m.Carried(joined).Dir)
			}
		}

		const refused = "failed false [touch: cannot touch '/srv/outside': Permission denied] [] [{write /srv/outside write:/srv}]"
		assert.Equal(t, []string{
			refused, "failed true [../a.c:3:1: error: no alone] [{/srv/project/web/a.c 3 1 error no alone }] []",
			"failed false [serving] [] []",
			refused, "failed true [../a.c:3:1: error: no joined] [{/srv/project/web/a.c 3 1 error no joined }] []",
		}, got)
		assert.Empty(t, s.log.String())
	})
}

func shelfSummary(t *testing.T, m *Manager, s Snapshot) string {
	task, err := m.Find(s.ID)
	require.NoError(t, err)
	var lines []string
	for _, line := range task.Page(1, 100, nil).Lines {
		lines = append(lines, line.Text)
	}
	return fmt.Sprintf("%s %s %s %v %s pending=%v %q", s.ID, s.Status(), s.Outcome.Reason, s.Outcome.Exit, task.state.Load().delivery.chip, s.Pending, strings.Join(lines, "|"))
}

func TestDamagedRecordIsSetAsideWithOneWarningAndHarmsNoOther(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"empty":        func(string) string { return "" },
		"cut":          func(text string) string { return text[:len(text)/2] },
		"zeros":        func(text string) string { return strings.Repeat("\x00", len(text)) },
		"another chat": func(text string) string { return strings.Replace(text, `"chat"`, `"chap"`, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShelf(t)
			s.put(shelfPending("before", 3*time.Hour), "")
			path := filepath.Join(s.put(shelfPending("damaged", 2*time.Hour), ""), "task.json")
			s.put(shelfPending("after", time.Hour), "")
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, []byte(damage(string(text))), 0o600))
			m := s.manager()

			assert.Equal(t, []string{"before", "after"}, shelfIDs(m))
			assert.Len(t, m.List(""), 2)
			assert.Equal(t, 1, strings.Count(s.log.String(), "level=WARN"))
			assert.Contains(t, s.log.String(), path+".damaged")
			assert.FileExists(t, path+".damaged")
		})
	}
}

func TestDamagedCursorLetsTheModelReadFromTheStart(t *testing.T) {
	s, record := newShelf(t), shelfPending("a", time.Hour)
	record.ModelCursor = "?"
	s.put(record, "all of it")
	task, err := s.manager().FindIn("chat", "a")
	require.NoError(t, err)

	reading, err := task.Read(Query{Model: true})

	require.NoError(t, err)
	assert.Equal(t, "all of it", reading.Report(1000).Output)
}

func TestRecordOfANewerVersionIsLeftUntouched(t *testing.T) {
	s := newShelf(t)
	folder := s.put(shelfCommitted("newer", 0), "its output")
	const newer = `{"version":2,"id":["newer"],"chatId":"chat"}`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "task.json"), []byte(newer), 0o600))
	require.NoError(t, os.Chtimes(folder, time.Unix(1, 0), time.Unix(1, 0)))
	m := s.manager()

	assert.Empty(t, m.List(""))
	<-m.CloseChat("chat")
	m.retention.sweep(t.Context(), time.Now().Add(2*pendingLife), 0)

	text, err := os.ReadFile(filepath.Join(folder, "task.json"))
	require.NoError(t, err)
	assert.Equal(t, newer, string(text)) //nolint:testifylint // the very bytes
	assert.FileExists(t, filepath.Join(folder, "log.1.0"))
	assert.Empty(t, s.log.String())
}

func TestSameIDInTwoDeadServersGivesTwoResults(t *testing.T) {
	s := newShelf(t)
	s.put(shelfPending("build", 2*time.Hour), "one")
	s.put(shelfPending("build", time.Hour), "two")
	m := s.manager()

	pending := m.Undelivered("chat").Results

	require.Len(t, pending, 2)
	assert.Equal(t, []string{"one", "two"}, []string{pending[0].Digest(200), pending[1].Digest(200)})
	assert.Contains(t, shelfIDs(m), "build")
	m.Commit("chat", []string{"build"})
	assert.Len(t, m.Undelivered("chat").Results, 1)
}

func TestOnlyNamedChatsAreTakenOver(t *testing.T) {
	s, other := newShelf(t), shelfPending("b", time.Hour)
	other.ChatID = "other"
	s.put(shelfPending("a", time.Hour), "")
	s.put(other, "")

	require.Equal(t, []string{"a"}, shelfIDs(s.manager()))
	left := s.manager().List("")

	require.Len(t, left, 1)
	assert.Equal(t, "b", left[0].ID)
}

func TestServersThatTakeOverTogetherGetEachTaskOnce(t *testing.T) {
	s := newShelf(t)
	for i := range 20 {
		s.put(shelfPending(fmt.Sprint(i), time.Hour), "")
	}
	taken := make([][]string, 4)

	var all sync.WaitGroup
	for i := range taken {
		m := s.manager()
		all.Go(func() { taken[i] = shelfIDs(m) })
	}
	all.Wait()

	assert.Len(t, slices.Concat(taken...), 20)
}
