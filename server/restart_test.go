//go:build unix

package server_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// restarted stops the editor's server and returns an editor with the next one.
func (ed *editor) restarted(options ...P) *editor {
	ed.close()
	return ed.neighbour().editor(options...)
}

// storageWarnings returns what the person was told so far.
func (ed *editor) storageWarnings() []P {
	ed.Tasks() // news comes before a reply
	return editortest.Notifications[P](ed.Editor, "window/showMessage")
}

func TestRestartKeepsTasksAndChipsAsAnnounced(t *testing.T) {
	ed := newEditor(t)
	ed.Finish("echo one; exit 3", P{"intent": "Try it", "taskId": ".."})
	ed.Finish("kill -SEGV $$", P{"delivery": "silent"})
	ed.Finish("sleep 60", P{"timeoutMs": 1})
	ed.Cancel(ed.StartInBackground("sleep 60").ID)
	ed.Run("echo in the foreground")
	tasks, chips, prepared := ed.Tasks(), ed.Chips(), ed.Prepare()

	for range 2 {
		ed = ed.restarted()
		assert.Equal(t, tasks, ed.Tasks())
		assert.Equal(t, chips, ed.Chips())
		assert.Equal(t, prepared, ed.Prepare())
	}
}

func TestNothingDeliveredDismissedOrClosedComesBack(t *testing.T) {
	ed := newEditor(t)
	ed.Commit(ed.Finish("echo committed").TaskID)
	ed.Do("chips/dismiss", P{"taskId": ed.Finish("echo dismissed").TaskID})
	ed.Run("echo replied")
	consumed := ed.Finish("echo consumed").TaskID
	ed.Output(consumed, P{"consume": true})
	ed.Finish("echo closed", P{"chatId": "closed"})
	ed.Do("chat/close", P{"chatId": "closed"})

	ed = ed.restarted()

	assert.Len(t, editortest.Result[wire.TaskList](ed.Send("task/list", P{})).Tasks, 4)
	assert.Len(t, ed.Chips(), 1)
	assert.Equal(t, wire.Prepared{Attachments: []wire.Attachment{}, Notices: []string{}, TaskIDs: []string{consumed}}, ed.Prepare())
}

func TestTaskWakesItsChatOnceAcrossRestarts(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground("sleep 60", P{"delivery": "wake"}).ID

	ed = ed.restarted(P{"wake": true})
	ed.Chips()
	assert.Equal(t, []wire.ChatTasks{{ChatID: ed.Chat, TaskIDs: []string{id}}}, editortest.Notifications[wire.ChatTasks](ed.Editor, "chat/wake"))

	ed = ed.restarted(P{"wake": true})
	assert.True(t, ed.Chips()[0].Pending)
	assert.Empty(t, editortest.Notifications[wire.ChatTasks](ed.Editor, "chat/wake"))
}

func TestNoEnvironmentIsStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	s.env = append(s.env, "OF_THE_SERVER=quince")
	ed := s.editor(P{"env": P{"OF_THE_CLIENT": "medlar"}})

	report := ed.Run("env | grep -c ^OF_", P{"env": P{"OF_THE_TASK": "sloe-gin"}})
	s.close()

	require.Equal(t, "3", report.Output)
	require.Len(t, s.stored(), 3)
	for path, text := range s.stored() {
		assert.NotRegexp(t, "OF_THE|quince|medlar|sloe-gin|PATH", text, path)
	}
}

func TestStoredFilesAreTheUsersAlone(t *testing.T) {
	t.Parallel()
	s := openSite(t, t.TempDir(), filepath.Join(t.TempDir(), "new"), false)
	ed := s.editor()
	ed.Run("seq 200000")

	require.Greater(t, len(s.stored()), 4)
	require.NoError(t, filepath.Walk(s.stateDir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		assert.Contains(t, []fs.FileMode{0o600, fs.ModeDir | 0o700}, info.Mode(), path)
		return nil
	}))
}

func TestLiveServersKeepApartAndTakeOverOnceOneIsGone(t *testing.T) {
	first := newEditor(t)
	finished, working := first.Finish("echo done").TaskID, first.StartInBackground("sleep 60").ID
	second := first.neighbour().editor()

	assert.Empty(t, second.Tasks())
	second.Commit(finished)
	second.Do("chat/close", P{"chatId": second.Chat})
	assert.Empty(t, second.Chips())
	assert.Equal(t, "working", first.Tasks()[1].Status)
	first.close()

	assert.Equal(t, "interrupted", second.AwaitFinishedChip(working).Badge, "pushed without a request")
	assert.Equal(t, []string{finished, working}, second.Prepare().TaskIDs)
}

func TestServerThatCameAndWentIsTakenOver(t *testing.T) {
	staying := newEditor(t)
	assert.Empty(t, staying.Chips())
	passing := staying.neighbour().editor()
	id := passing.Finish("true").TaskID
	passing.close()

	assert.Equal(t, []string{id}, staying.Prepare().TaskIDs)
}

func TestServerKeepsItsTasksAfterTheStateFolderIsDeleted(t *testing.T) {
	first := newEditor(t)
	require.NoError(t, os.RemoveAll(first.stateDir))
	id := first.StartInBackground("sleep 60").ID
	second := first.neighbour().editor()

	assert.Empty(t, second.Tasks())
	first.close()
	assert.Equal(t, []string{id}, second.Prepare().TaskIDs)
}

func TestWorkspacesAreKeptApartButNotTheNamesOfOne(t *testing.T) {
	ed := newEditor(t)
	id := ed.Finish("true").TaskID
	ed.close()
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(ed.workspace, link))

	assert.Empty(t, openSite(t, t.TempDir(), ed.stateDir, false).editor().Tasks())
	assert.Equal(t, []string{id}, openSite(t, link, ed.stateDir, false).editor().Prepare().TaskIDs)
}

func TestWithoutAStateFolderTasksRunAndReportWithOneWarning(t *testing.T) {
	for name, late := range map[string]bool{"it cannot be made": false, "it breaks later": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, false)
			gate, open := s.gate("go")
			// A file in the folder's place stops root too.
			breakIt := func() {
				require.NoError(t, os.Rename(s.stateDir, filepath.Join(t.TempDir(), "away")))
				require.NoError(t, os.WriteFile(s.stateDir, nil, 0o600))
			}
			if !late {
				breakIt()
			}
			ed := s.editor()
			working := ed.StartInBackground(gate + "; seq 3").ID
			if late {
				require.Empty(t, ed.storageWarnings())
				breakIt()
			}

			open()
			ed.AwaitFinishedChip(working)
			assert.Regexp(t, `(?s)^1\n.*\n300000$`, ed.Run("seq 300000").Output)
			assert.Equal(t, "1\n2\n3", ed.Prepare().Attachments[0].Output)
			ed.Commit(working)

			assert.Empty(t, ed.Chips())
			assert.Len(t, ed.storageWarnings(), 1)
			assert.Equal(t, 1, strings.Count(s.log.String(), "level=WARN"))
		})
	}
}

func TestCommitThatCannotBeWrittenDoesNotComeBack(t *testing.T) {
	ed := newEditor(t)
	id := ed.Finish("echo once").TaskID
	ed.blockSaves()

	ed.Commit(id)

	require.Len(t, ed.storageWarnings(), 1)
	assert.Empty(t, ed.restarted().Prepare().TaskIDs)
}

func TestListingAllChatsTakesNoResultFromItsWindow(t *testing.T) {
	reloading := newEditor(t)
	other := reloading.neighbour().editor()
	reloading.Do("chips/list", P{})
	other.Do("chips/list", P{})
	id := reloading.Finish("echo mine").TaskID

	reloading.close()
	other.AwaitFinishedChip(id)
	reloaded := reloading.neighbour().editor()

	assert.Equal(t, []string{id}, reloaded.Prepare().TaskIDs)
	assert.Empty(t, other.Prepare().TaskIDs)
}

// blockSaves keeps the stored tasks' records from being replaced, as a full disk does, even for root.
func (s *site) blockSaves() (unblock func()) {
	var obstacles []string
	for path := range s.stored() {
		if filepath.Base(path) == "task.json" {
			require.NoError(s.t, os.Mkdir(path+".new", 0o700))
			obstacles = append(obstacles, path+".new")
		}
	}
	return func() {
		for _, path := range obstacles {
			require.NoError(s.t, os.Remove(path))
		}
	}
}

func TestSaveThatFailedIsTriedAgain(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(gate + "; exit 7").ID
	unblock := ed.blockSaves()
	open()
	ed.AwaitFinishedChip(id)
	require.Len(t, ed.storageWarnings(), 1)

	unblock()

	assert.Eventually(t, func() bool {
		return strings.Contains(fmt.Sprint(ed.stored()), `"exitCode":7`)
	}, editortest.Patience, 20*time.Millisecond, "no event tells of a save")
	assert.Equal(t, "exit 7", ed.restarted().Chips()[0].Badge)
}

func TestOnlyOneOfTwoServersOffersAResultFromAnUnwritableStore(t *testing.T) {
	ed := newEditor(t)
	id := ed.Finish("echo once").TaskID
	ed.close()
	ed.blockSaves()
	first, second := ed.neighbour().editor(), ed.neighbour().editor()

	assert.Equal(t, []string{id}, first.Prepare().TaskIDs)
	assert.Empty(t, second.Prepare().TaskIDs)
}
