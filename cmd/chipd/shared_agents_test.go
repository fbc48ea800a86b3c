//go:build unix

package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// toolAnswer is the part of a tool's own result that the tests look at.
type toolAnswer struct {
	Output  string
	Running bool
	Note    string
	ID      string `json:"background_process_id"`
}

func (a *mcpAgent) answer(result mcpResult) (answer toolAnswer) {
	a.t.Helper()
	require.NoError(a.t, json.Unmarshal([]byte(result.Content[0].Text), &answer))
	return answer
}

// start runs a command in the background, and returns its id.
func (a *mcpAgent) start(command string) string {
	a.t.Helper()
	return a.answer(a.call("execute", P{"command": command, "run_in_background": true})).ID
}

func allChats(editor *editortest.Process) []wire.Chat {
	return editortest.Result[wire.ChatList](editor.Send("chips/list", nil)).Chats
}

func anyChip(wire.Chip) bool { return true }

func TestAgentsCommandsRunWhereItStartedWhateverHostItJoins(t *testing.T) {
	p := newHostPlace(t)
	editor := p.join()
	worktree := p.at(".worktrees/x")
	agent := worktree.agent()

	assert.Equal(t, worktree.workspace, agent.answer(agent.call("execute", P{"command": "pwd"})).Output)
	assert.Equal(t, worktree.at("src").workspace, agent.answer(agent.call("execute", P{"command": "pwd", "workdir": "src"})).Output)
	editor.AwaitChip(agent.start("sleep 300"), anyChip)
	assert.Len(t, p.hostPIDs(), 1)
}

func TestEditorOnTheHomeFolderCapturesNobody(t *testing.T) {
	home := newHostPlace(t)
	home.env = []string{"HOME=" + home.workspace}
	editor, project := home.join(), home.at("project")
	agent := project.agent()

	id := agent.start("sleep 300")

	assert.Equal(t, project.workspace, agent.answer(agent.call("execute", P{"command": "pwd"})).Output)
	assert.Empty(t, allChats(editor))
	assert.Equal(t, id, allChats(project.serve("--shared"))[0].Chips[0].TaskID)
}

func TestEditorSeesAndControlsAnAgentThatStartedFirstInASubfolder(t *testing.T) {
	p := newHostPlace(t)
	below := p.at("web/app")
	agent := below.agent()
	asking, sleeping := agent.start("read -p 'Name? ' name; echo hello $name"), agent.start("sleep 300")
	below.serve("--shared").StartInBackground("sleep 300 # another editor's")

	editor := p.join()

	chats := allChats(editor)
	require.Len(t, chats, 1)
	assert.Equal(t, "test-agent", chats[0].Title)
	assert.Len(t, editortest.Result[wire.TaskList](editor.Send("task/list", nil)).Tasks, 2)
	table, _, _ := p.commandLine("list")
	assert.Contains(t, table, sleeping)
	editor.Do("task/watch", P{"taskId": asking})
	editor.Do("task/input", P{"taskId": asking, "text": "you\n"})
	editortest.AwaitNotification(editor.Editor, "task/didOutput", func(raw wire.RawOutput) bool { return raw.Ended })
	wait := editor.Send("task/output", P{"taskId": sleeping, "waitMs": editortest.Long})
	wait.Cancel()
	assert.EqualValues(t, -32800, wait.Refusal().Code)
	assert.Equal(t, "cancelled", editor.Cancel(sleeping).Status)
	assert.Regexp(t, "(?s)hello you.*was cancelled", agent.collectMail())
}

func TestEditorSeesOnlyTheAgentsInItsFolders(t *testing.T) {
	p := newHostPlace(t)
	first, second, third := p.at("first"), p.at("second"), p.at("third")
	above := p.agent()
	above.start("sleep 300")
	joinedAbove := first.agent().start("sleep 300")
	editor := p.forwarder()
	editor.Initialize(P{"workspaceFolders": []P{{"uri": "file://" + first.workspace}, {"uri": "file://" + second.workspace}}})

	editor.AwaitChip(joinedAbove, anyChip)
	editor.AwaitChip(second.agent("--workspace", ".").start("sleep 300"), anyChip)
	inThird := third.agent().start("sleep 300")

	assert.Len(t, allChats(editor), 2)
	editor.Notify("workspace/didChangeWorkspaceFolders", P{"event": P{"added": []P{{"uri": "file://" + third.workspace}}}})
	editor.AwaitChip(inThird, anyChip)
}

func TestEditorOutlivesAnAgentsHostAndFollowsItToTheNext(t *testing.T) {
	p := newHostPlace(t)
	below := p.at("sub")
	agent := below.agent()
	first := agent.start("sleep 300")
	editor := p.join()
	editor.AwaitChip(first, anyChip)
	wait := editor.Send("task/output", P{"taskId": first, "waitMs": editortest.Long})

	below.commandLine("stop")

	wait.Reply()
	withdrawn := editortest.AwaitNotification(editor.Editor, "chips/didChange", func(chat wire.Chat) bool { return len(chat.Chips) == 0 })
	editor.AwaitChip(agent.start("sleep 300"), anyChip)
	assert.Greater(t, allChats(editor)[0].Revision, withdrawn.Revision)
}
