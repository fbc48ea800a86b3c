//go:build unix

package tasks

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/pty"
)

// fakeSite is a manager with fake terminals, for tests of what takes time.
type fakeSite struct {
	*Manager
	t        *testing.T
	stateDir string
	launcher *fakeLauncher
}

// onFakeClock runs the test in a bubble of testing/synctest.
func onFakeClock(t *testing.T, test func(*testing.T, fakeSite)) {
	synctest.Test(t, func(t *testing.T) { test(t, openFakeSite(t, t.TempDir())) })
}

func openFakeSite(t *testing.T, stateDir string) fakeSite {
	s := fakeSite{t: t, stateDir: stateDir, launcher: new(fakeLauncher)}
	config := Config{StateDir: stateDir, Workspace: "/", Log: slog.Default(), StorageFailed: func(err error) { t.Error(err) }}
	s.Manager = newManager(config, s.launcher)
	t.Cleanup(s.Close)
	return s
}

func (s fakeSite) start(spec Spec) (*Reading, *fakeTerminal) {
	spec.ID, spec.ChatID, spec.Delivery, spec.Cols, spec.Rows = NewID(), "chat", Attach, 80, 24
	spec.Command = spec.ID
	terminal := s.launcher.expect(spec.Command)
	reading, err := s.Start(spec)
	require.NoError(s.t, err)
	return reading, terminal
}

// finish leaves a pending result.
func (s fakeSite) finish(output string) string {
	reading, terminal := s.start(Spec{Background: true})
	reading.Done(false)
	terminal.print(output)
	terminal.end(pty.Exit{Code: 1}, false)
	synctest.Wait()
	return reading.Task().id
}

func TestLeaseEndsAfterTenMinutes(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s fakeSite) {
		s.finish("")
		s.Prepare(Claim{ChatID: "chat", Lease: true})

		time.Sleep(10*time.Minute - time.Second)
		assert.Empty(t, s.Undelivered("chat").Results)
		time.Sleep(2 * time.Second)
		assert.Len(t, s.Undelivered("chat").Results, 1)
	})
}

// afterPowerCut returns a manager on a copy of the state folder, in which every
// record that has not been flushed is empty.
func (s fakeSite) afterPowerCut() fakeSite {
	dir := filepath.Join(s.t.TempDir(), "state")
	require.NoError(s.t, os.CopyFS(dir, os.DirFS(s.stateDir)))
	unflushed, err := filepath.Glob(filepath.Join(dir, "workspaces/*/chats/*/*/task.json.old"))
	require.NoError(s.t, err)
	for _, old := range unflushed {
		require.NoError(s.t, os.WriteFile(filepath.Join(filepath.Dir(old), "task.json"), nil, 0o600))
	}
	return openFakeSite(s.t, dir)
}

func TestPowerCutTakesAtMostTheLastSecond(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s fakeSite) {
		id := s.finish("the result")
		time.Sleep(time.Second)
		s.Commit("chat", []string{id})

		pending := s.afterPowerCut().Undelivered("chat").Results
		require.Len(t, pending, 1, "the record before the commit is still whole")
		assert.Equal(t, "the result", pending[0].Digest(256))

		time.Sleep(time.Second)
		later := s.afterPowerCut()
		assert.Empty(t, later.Undelivered("chat").Results)
		assert.Len(t, later.List("chat"), 1)
	})
}

func TestPortEndsAModelsWaitOnlyAfterTenSilentSeconds(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s fakeSite) {
		reading, terminal := s.start(Spec{})
		defer reading.Done(false)
		reading.ForModel()
		began := time.Now()
		go func() {
			terminal.listen(4711)
			terminal.print("serving at http://localhost:4711/\r\n")
			for i := range 3 {
				time.Sleep(8 * time.Second)
				terminal.print(fmt.Sprintln("case", i, "\r"))
			}
		}()

		require.NoError(t, reading.Wait(t.Context(), 5*time.Minute))

		assert.Equal(t, 34*time.Second, time.Since(began))
		assert.Equal(t, Ready, reading.Task().Snapshot().Phase)
	})
}

func TestEachHolderOfTheStoresLockIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stateDir := t.TempDir()
		leaveResult := func() {
			config := Config{StateDir: stateDir, Workspace: "/", Log: slog.Default(), StorageFailed: func(err error) { t.Error(err) }}
			gone := fakeSite{t: t, launcher: new(fakeLauncher)}
			gone.Manager = newManager(config, gone.launcher)
			gone.finish("")
			gone.Close()
		}
		lock := func() (unlock func()) {
			folders, _ := filepath.Glob(stateDir + "/workspaces/*")
			folder, err := os.Open(folders[0])
			require.NoError(t, err)
			require.NoError(t, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))
			return func() { folder.Close() }
		}
		leaveResult()
		s := openFakeSite(t, stateDir)
		unlock := lock()
		require.ErrorIs(t, s.Adopt(t.Context(), "chat"), ErrLimit)
		chats, _ := filepath.Glob(stateDir + "/workspaces/*/chats/*")
		require.NoError(t, os.RemoveAll(chats[0])) // as if the holder had closed the chat
		unlock()
		time.Sleep(time.Minute)

		leaveResult()
		time.AfterFunc(time.Second, lock())

		assert.Len(t, s.Undelivered("chat").Results, 1)
	})
}

func TestRepliesThatAreWrittenOutOfOrderRepeatNoOutput(t *testing.T) {
	onFakeClock(t, func(t *testing.T, s fakeSite) {
		start, terminal := s.start(Spec{Background: true})
		start.Done(false)
		report := func(printed string) (*Reading, string) {
			terminal.print(printed)
			reading, err := start.Task().Read(Query{Model: true})
			require.NoError(t, err)
			return reading, reading.Report(256).Output
		}
		first, _ := report("one\r\n")
		second, _ := report("two\r\n")

		second.Done(true)
		first.Done(true)

		_, output := report("three\r\n")
		assert.Equal(t, "three", output)
	})
}
