//go:build unix

package server_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// logFiles returns the paths of the stored segments of all logs.
func (s *site) logFiles() []string {
	paths, err := filepath.Glob(filepath.Join(s.stateDir, "workspaces/*/chats/*/*/log.[0-9]*"))
	require.NoError(s.t, err)
	require.NotEmpty(s.t, paths)
	return paths
}

// stallReadsOf makes a file as slow to open as one on a network drive that hangs.
func stallReadsOf(t *testing.T, path string) (resume func()) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, os.Rename(path, path+".away"))
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	require.NoError(t, os.Link(fifo, path))
	return func() {
		require.NoError(t, os.Rename(path+".away", path))
		writer, err := os.OpenFile(fifo, os.O_RDWR, 0)
		require.NoError(t, err)
		writer.Close()
	}
}

func TestCancelIsNotDelayedByASlowPrepare(t *testing.T) {
	ed := newEditor(t)
	ed.Finish("seq 100000")
	ed = ed.restarted() // so that nothing else is still to open the log
	ed.Chips()
	resume := stallReadsOf(t, ed.logFiles()[0])
	working := ed.StartInBackground("sleep 600").ID
	prepare := ed.Send("attachments/prepare", P{"chatId": ed.Chat})

	assert.Equal(t, "cancelled", ed.Cancel(working).Status)

	assert.False(t, prepare.Answered())
	resume()
	prepare.Reply()
}

// lockStore does what another server does while it adopts.
func (s *site) lockStore() (unlock func()) {
	folders, err := filepath.Glob(filepath.Join(s.stateDir, "workspaces/*"))
	require.NoError(s.t, err)
	lock, err := os.Open(folders[0])
	require.NoError(s.t, err)
	s.t.Cleanup(func() { lock.Close() })
	require.NoError(s.t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	return func() { require.NoError(s.t, syscall.Flock(int(lock.Fd()), syscall.LOCK_UN)) }
}

func TestCancelIsNotDelayedByAPeerThatHoldsTheStoresLock(t *testing.T) {
	gone := newEditor(t)
	stored := gone.Finish("true", P{"chatId": "old"}).TaskID
	ed := gone.restarted()
	working := ed.StartInBackground("sleep 600").ID
	unlock := ed.lockStore()
	prepare := ed.Send("attachments/prepare", P{"chatId": "old"})

	assert.Equal(t, "cancelled", ed.Cancel(working).Status)

	assert.False(t, prepare.Answered())
	unlock()
	assert.Equal(t, []string{stored}, editortest.Result[wire.Prepared](prepare).TaskIDs)
}

func TestStartThatIsCancelledBehindTheStoresLockGetsItsOrdinaryResult(t *testing.T) {
	gone := newEditor(t)
	gone.Finish("true", P{"chatId": "old"})
	ed := gone.restarted()
	ed.Run("true")
	unlock := ed.lockStore()
	defer unlock()

	start := ed.SendStart("sleep 600", P{"chatId": "old"})
	start.Cancel()

	assert.Equal(t, "cancelled", editortest.Result[wire.Report](start).Task.Status)
}

func TestCancelIsNotDelayedByASlowLoginShell(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	s.write("slow-shell", "#!/bin/sh\nexec sleep 600\n")
	s.env = append(s.env, "SHELL="+s.path("slow-shell"))
	working := s.editor().StartInBackground("sleep 600").ID
	ed := s.editor(P{"loginEnv": true})
	ed.SendStart("touch ran", P{"taskId": "waiting"})

	other, own := ed.Send("task/cancel", P{"taskId": working}), ed.Send("task/cancel", P{"taskId": "waiting"})

	assert.Equal(t, "cancelled", editortest.Result[wire.Task](other).Status)
	assert.Equal(t, "cancelled", editortest.Result[wire.Task](own).Status)
	assert.NotContains(t, s.log.String(), "did not finish", "the login shell is still being waited for")
	assert.NoFileExists(t, s.path("ran"))
}

func TestSearchCanBeCancelledAndHoldsUpNothing(t *testing.T) {
	ed := newEditor(t)
	id := ed.Run(`head -c 8000000 /dev/zero | tr '\0' a | fold -w 4000`, P{"terminal": false}).Task.ID
	const takesMinutes = `[a-z]{0,900}[a-z]{0,900}[0-9]`
	search := ed.Send("task/read", P{"taskId": id, "pattern": takesMinutes})
	toolSearch := ed.sendTool("process_output", P{"process_id": id, "pattern": takesMinutes})
	require.Len(t, ed.Tasks(), 1)

	search.Cancel()
	toolSearch.Cancel()

	assert.Equal(t, protocol.CodeRequestCancelled, search.Refusal().Code)
	assert.Equal(t, protocol.CodeRequestCancelled, toolSearch.Refusal().Code)
}

func TestLogThatIsCutOrDeletedShowsAGap(t *testing.T) {
	damages := map[string]func(*testing.T, *editor){
		"cut in half": func(t *testing.T, ed *editor) {
			for _, path := range ed.logFiles() {
				info, err := os.Stat(path)
				require.NoError(t, err)
				require.NoError(t, os.Truncate(path, info.Size()/2))
			}
		},
		"deleted": func(t *testing.T, ed *editor) {
			require.NoError(t, os.RemoveAll(filepath.Join(ed.stateDir, "workspaces")))
		},
	}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			id := ed.Finish("seq 1000").TaskID

			damage(t, ed)

			assert.Regexp(t, `\[\.\.\. .*\.\.\.\]`, ed.Output(id).Output)
			assert.Regexp(t, `\[\.\.\. .*\.\.\.\]`, ed.Prepare().Text)
			page := editortest.Result[wire.Page](ed.Send("task/read", P{"taskId": id, "maxLines": 2000}))
			assert.Equal(t, 1000, page.TotalLines)
			assert.Positive(t, page.DroppedLines)
			assert.Len(t, page.Lines, 1000-page.DroppedLines)
		})
	}
}
