//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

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
	require.NoError(a.t, json.Unmarshal(result.Meta.Data, &answer))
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

func TestAgentsCommandsRunWhereItStarted(t *testing.T) {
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
	assert.Regexp(t, "(?s)hello you.*was cancelled", agent.collectAttached())
}

func TestEditorSeesOnlyTheAgentsInItsFolders(t *testing.T) {
	p := newHostPlace(t)
	first, second, third := p.at("first"), p.at("second"), p.at("third")
	above := p.agent()
	above.start("sleep 300")
	joinedAbove := first.agent().start("sleep 300")
	editor := p.proxy()
	editor.Initialize(P{"workspaceFolders": []P{{"uri": "file://" + first.workspace}, {"uri": "file://" + second.workspace}}})

	editor.AwaitChip(joinedAbove, anyChip)
	editor.AwaitChip(second.agent("--workspace", ".").start("sleep 300"), anyChip)
	inThird := third.agent().start("sleep 300")

	assert.Len(t, allChats(editor), 2)
	editor.Notify("workspace/didChangeWorkspaceFolders", P{"event": P{"added": []P{{"uri": "file://" + third.workspace}}}})
	editor.AwaitChip(inThird, anyChip)
}

func TestStartOrderDecidesNothingOfProgressAndDiagnostics(t *testing.T) {
	for _, agentFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("agent first: ", agentFirst), func(t *testing.T) {
			p := newHostPlace(t)
			below, editor := p.at("sub"), p.proxy()
			require.NoError(t, os.WriteFile(filepath.Join(below.workspace, "a.c"), nil, 0o600))
			var id string
			steps := []func(){
				func() { id = below.agent().start("echo \"a.c:1:1: error: the agent's\"; sleep 300") },
				func() {
					editor.Initialize(P{
						"capabilities":          P{"window": P{"workDoneProgress": true}},
						"initializationOptions": P{"progress": true, "diagnostics": true},
					})
				},
			}
			if !agentFirst {
				slices.Reverse(steps)
			}
			steps[0]()
			steps[1]()

			editor.Finish("echo \"sub/a.c:2:1: error: the editor's\"; exit 1")

			editor.Await("the agent's progress", func(m editortest.Message) bool {
				return m.Method == "window/workDoneProgress/create" && strings.Contains(string(m.Params), id)
			})
			editortest.AwaitNotification(editor.Editor, "textDocument/publishDiagnostics", func(file wire.FileDiagnostics) bool {
				return len(file.Diagnostics) == 2
			})
		})
	}
}

func TestAgentsChipIsInterruptedAndStaysWhenTheHostIsKilled(t *testing.T) {
	p := newHostPlace(t)
	id := p.at("sub").agent().start("sleep 300")
	editor := p.join()
	editor.AwaitChip(id, anyChip)

	require.NoError(t, syscall.Kill(p.hostPID(), syscall.SIGKILL))
	editor.Wait()
	p.awaitNoOwner()

	table, _, _ := p.commandLine("list")
	assert.Regexp(t, id+` +failed \(interrupted\)`, table, "without a host")
	chats := allChats(p.join())
	require.Len(t, chats, 1)
	assert.Equal(t, "interrupted", chats[0].Chips[0].Badge)
}

func TestStopEndsWhatListShowsAndNothingElse(t *testing.T) {
	p := newHostPlace(t)
	project, other := p.at("project"), p.at("other")
	editor, neighbour := project.serve("--shared"), other.serve("--shared")
	own, spared := editor.StartInBackground("sleep 300"), neighbour.StartInBackground("sleep 300")
	below := project.at("sub").agent().start("sleep 300")

	_, said, status := project.at("src").commandLine("stop")

	assert.Equal(t, "Stopped 2 tasks in "+project.workspace+".\n", said)
	assert.Zero(t, status)
	assert.False(t, editortest.Alive(own.PID))
	assert.Equal(t, "interrupted", editor.AwaitFinishedChip(below).Badge)
	assert.True(t, editortest.Alive(spared.PID))
	assert.Equal(t, "on", editor.Run("echo on").Output)

	p.commandLine("stop", "--all")

	assert.False(t, editortest.Alive(spared.PID))
	assert.Equal(t, statusError, neighbour.Wait())
}

func TestWorkspaceEndsAfterItsOwnLingerWhileTheHostServesAnother(t *testing.T) {
	p := newHostPlace(t)
	brief := p.at("brief")
	staying, leaving := p.at("staying").serve("--shared", "--linger", "1h"), brief.serve("--shared", "--linger", "100ms")
	kept, ended := staying.StartInBackground("sleep 300"), leaving.StartInBackground("sleep 300")

	leaveHost(leaving)

	require.Eventually(t, func() bool {
		table, _, _ := brief.commandLine("list")
		return strings.Contains(table, "interrupted")
	}, editortest.Patience, 10*time.Millisecond, "looking keeps nothing open")
	assert.False(t, editortest.Alive(ended.PID))
	assert.True(t, editortest.Alive(kept.PID))
	assert.Len(t, p.hostPIDs(), 1)
}

func TestDeletedFolderHarmsOnlyItself(t *testing.T) {
	p := newHostPlace(t)
	doomed := p.at("doomed")
	doomed.env = []string{"TMPDIR=" + doomed.workspace}
	first := doomed.serve("--shared")
	task := first.StartInBackground("sleep 300")

	require.NoError(t, os.Remove(doomed.workspace))

	assert.EqualValues(t, wire.CodeLaunch, first.SendStart("true").Refusal().Code)
	agent := p.at("other").agent("--guard", "--carry-over")
	assert.Equal(t, "fine", agent.answer(agent.call("execute", P{"command": "echo fine"})).Output)
	_, _, status := p.commandLine("cancel", "--workspace", doomed.workspace, task.ID)
	assert.Zero(t, status)
	assert.False(t, editortest.Alive(task.PID))
}
