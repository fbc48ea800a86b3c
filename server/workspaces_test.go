//go:build unix

package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// newProject returns a folder on a shared server. The site's own workspace is the home folder.
func newProject(t *testing.T) *site {
	t.Parallel()
	return newSite(t, true).at("project")
}

// shown returns the ids of the chips in each chat, as the notifications so far have left them.
func (e *editor) shown() map[string][]string {
	e.Do("chips/list", P{})
	latest, ids := map[string]wire.Chat{}, map[string][]string{}
	for _, chat := range editortest.Notifications[wire.Chat](e.Editor, "chips/didChange") {
		if chat.Revision > latest[chat.ChatID].Revision {
			latest[chat.ChatID] = chat
		}
	}
	for name, chat := range latest {
		for _, chip := range chat.Chips {
			ids[name] = append(ids[name], chip.TaskID)
		}
	}
	return ids
}

func TestWorkspacesSideBySideUseTheSameIDsWithoutMeeting(t *testing.T) {
	project := newProject(t)
	first, second := project.at("first").editor(), project.at("second").editor()

	first.Finish("echo first", P{"taskId": "t1"})
	second.Finish("echo second", P{"taskId": "t1"})
	first.Commit("t1")

	assert.Empty(t, first.Prepare().Attachments)
	require.Len(t, second.Prepare().Attachments, 1)
	assert.Equal(t, "second", second.Prepare().Attachments[0].Output)
	assert.Contains(t, project.editor().Send("task/cancel", P{"taskId": "t1"}).Refusal().Message, "both", "above them, the id is ambiguous")
}

func TestChatBelowWithTheSameIDShowsUnderAnotherNameAndKeepsItsResults(t *testing.T) {
	project := newProject(t)
	below := project.at("sub")
	upper, lower := project.editor(), below.editor()
	theirs := lower.Finish("echo theirs").TaskID
	assert.Equal(t, map[string][]string{upper.Chat: {theirs}}, upper.shown())

	assert.Empty(t, upper.Prepare().Attachments)
	own := upper.Finish("echo own").TaskID

	renamed := upper.Chat + "@" + below.workspace
	assert.Equal(t, map[string][]string{upper.Chat: {own}, renamed: {theirs}}, upper.shown())
	assert.Equal(t, []string{own}, upper.Prepare().TaskIDs)
	assert.Equal(t, []string{theirs}, upper.Prepare(P{"chatId": renamed}).TaskIDs)
	assert.Equal(t, map[string][]string{lower.Chat: {theirs}}, lower.shown())
	assert.Contains(t, lower.SendStart("true", P{"taskId": own}).Refusal().Message, "in use")
}

func TestEditorStartsInAnAgentsChatBelowButAnotherAgentDoesNot(t *testing.T) {
	project := newProject(t)
	execute := P{"chatId": "agent", "chatTitle": "Agent", "name": "execute", "arguments": P{"command": "true"}}
	lower := project.at("sub").editor()
	lower.Do("tools/call", execute)

	project.editor().Do("tools/call", execute)
	assert.Len(t, editortest.Result[wire.TaskList](lower.Send("task/list", P{})).Tasks, 1)

	execute["chatId"] = "second"
	lower.Do("tools/call", execute)
	id := project.editor().Finish("echo given", P{"chatId": "second"}).TaskID
	assert.Equal(t, []string{id}, lower.Prepare(P{"chatId": "second"}).TaskIDs)
}

func TestFolderThatIsRemovedTakesItsChipsAndLeavesItsTasks(t *testing.T) {
	project := newProject(t)
	other := project.at("../other")
	editor, folders := project.editor(), []P{{"uri": "file://" + other.workspace}}
	task := other.editor().StartInBackground("sleep 300", P{"chatId": "theirs"})
	assert.Empty(t, editor.shown())

	editor.Notify("workspace/didChangeWorkspaceFolders", P{"event": P{"added": folders, "removed": []P{}}})
	assert.Equal(t, map[string][]string{"theirs": {task.ID}}, editor.shown())
	editor.Notify("workspace/didChangeWorkspaceFolders", P{"event": P{"added": []P{}, "removed": folders}})

	assert.Empty(t, editor.shown())
	assert.True(t, editortest.Alive(task.PID))
}

func TestOnlyAWorkspacesOwnClientsAreWokenForIt(t *testing.T) {
	project := newProject(t)
	upper := project.editor(P{"wake": true})

	project.at("sub").editor().Finish("true", P{"delivery": "wake"})

	upper.shown()
	assert.Empty(t, editortest.Notifications[P](upper.Editor, "chat/wake"))
	editortest.AwaitNotification(project.at("sub").editor(P{"wake": true}).Editor, "chat/wake", func(wire.ChatTasks) bool { return true })
}

func TestWorkspaceThatWasStoredWithoutItsPathIsFoundFromAbove(t *testing.T) {
	t.Parallel()
	before := newSite(t, true)
	below := before.at("project/sub")
	below.write("src/a", "")
	id := below.editor().Finish("echo stored", P{"cwd": "src"}).TaskID
	before.close()
	named, err := filepath.Glob(filepath.Join(before.stateDir, "workspaces", "*", "folder"))
	require.NoError(t, err)
	require.NoError(t, os.Remove(named[0]))

	editor := openSite(t, before.workspace, before.stateDir, true).at("project").editor()

	assert.Equal(t, "stored", editor.Output(editor.Chips()[0].TaskID).Output)
	assert.Equal(t, map[string][]string{editor.Chat: {id}}, editor.shown())
}
