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

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// awaitGoingChip returns the first chip whose last line is "going".
func awaitGoingChip(editor *editortest.Process) (match wire.Chip) {
	editortest.AwaitNotification(editor.Editor, "chips/didChange", func(chat wire.Chat) bool {
		return slices.ContainsFunc(chat.Chips, func(chip wire.Chip) bool {
			match = chip
			return chip.LastLine == "going"
		})
	})
	return match
}

func TestMCPOffersTheHostsToolsWithAnnotations(t *testing.T) {
	p := newHostPlace(t)
	editor := p.proxy()
	editor.Initialize(P{"initializationOptions": P{"resultsWith": "either", "carryOver": true}})
	agent := p.agent("--with-hook", "--carry-over")

	var list mcp.ListToolsResult
	require.NoError(t, json.Unmarshal(agent.reply(agent.request("tools/list", P{})).Result, &list))

	readOnly := map[string]bool{}
	for _, want := range editortest.Result[wire.ToolList](editor.Send("tools/list", P{"maxWaitMs": 50_000})).Tools {
		i := slices.IndexFunc(list.Tools, func(tool *mcp.Tool) bool { return tool.Name == want.Name })
		require.NotEqual(t, -1, i, want.Name)
		schema, err := json.Marshal(list.Tools[i].InputSchema)
		require.NoError(t, err)
		assert.JSONEq(t, string(want.InputSchema), string(schema))
		assert.Equal(t, want.Description, list.Tools[i].Description)
		require.NotNil(t, want.Annotations, want.Name)
		assert.JSONEq(t, string(rpc.Marshal(want.Annotations)), string(rpc.Marshal(list.Tools[i].Annotations)))
		readOnly[want.Name] = want.Annotations.ReadOnlyHint
	}
	assert.Equal(t, map[string]bool{"execute": false, "process_output": true, "process_list": true, "process_signal": false, "process_input": false}, readOnly)
}

func TestMCPWorksWithTheGoSDKsClient(t *testing.T) {
	p, editor := placeWithEditor(t)
	editor.Finish("echo $((6 * 7))00")
	cmd := p.chipd("mcp", "--chat", "chat")
	cmd.Dir = filepath.Join(p.workspace, "sub")
	require.NoError(t, os.Mkdir(cmd.Dir, 0o700))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go", Title: "The\nAgent"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(t, err)
	defer session.Close()

	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "execute", Arguments: P{"command": "cat", "run_in_background": true}})

	require.NoError(t, err)
	require.Len(t, result.Content, 2)
	assert.Contains(t, result.Content[1].(*mcp.TextContent).Text, "4200")
	assert.Equal(t, "The Agent", editortest.Result[wire.ChatList](editor.Send("chips/list", nil)).Chats[0].Title)
}

func TestMCPQuickCommandHasNoChipAndBadCallsNameTheCause(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent()

	result := agent.call("execute", P{"command": "echo hi; exit 3"})

	require.Len(t, result.Content, 1)
	assert.False(t, result.IsError)
	assert.Equal(t, "exit 3\n\nhi\n", result.Content[0].Text)
	assert.Contains(t, string(result.Meta.Data), `"exit_code":3`)
	assert.NotContains(t, string(agent.reply(agent.lastID).Result), "structuredContent")
	assert.Empty(t, editortest.Result[wire.ChatList](editor.Send("chips/list", nil)).Chats)
	for cause, arguments := range map[string]P{"command": nil, "nowhere": {"command": "true", "workdir": "nowhere"}, "limit": {"command": strings.Repeat("x", 4<<20)}} {
		refused := agent.call("execute", arguments)
		assert.True(t, refused.IsError)
		assert.Contains(t, refused.Content[0].Text, cause)
	}
	assert.Equal(t, -32602, agent.reply(agent.send("frobnicate", nil)).Error.Code)
}

func TestMCPResultsRideAlongOnceWithConcurrentCalls(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent("--chat", "chat")
	const rounds, callsEach = 8, 6
	var calls []int
	for round := range rounds {
		// An earlier call may carry the result off before its finished chip is pushed.
		task := editor.StartInBackground(fmt.Sprintf("echo result-$((%d))", round))
		require.Equal(t, "completed", editor.Output(task.ID, P{"waitMs": time.Minute.Milliseconds()}).Task.Status)
		for range callsEach {
			calls = append(calls, agent.send("process_list", nil))
		}
	}
	editor.Cancel(editor.StartInBackground("sleep 60").ID)
	calls = append(calls, agent.send("process_list", nil), agent.send("process_list", nil))

	var attached strings.Builder
	for _, id := range calls {
		attached.WriteString(agent.result(id).attached())
	}

	for round := range rounds {
		assert.Equal(t, 1, strings.Count(attached.String(), fmt.Sprint("result-", round)), round)
	}
	assert.Equal(t, 1, strings.Count(attached.String(), "was cancelled"))
	assert.Zero(t, agent.leave())
	assert.Empty(t, editor.Chips())
}

func TestMCPCancelledExecuteEndsItsTaskAndCarriesNothing(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent("--chat", "chat")
	editor.Finish("echo $((6 * 7))00")
	id := agent.send("execute", P{"command": "echo going; sleep 60", "timeout": "1m"})
	progress := agent.await(func(m mcpMessage) bool { return m.Params.Message == "Running: going" })
	assert.Positive(t, progress.Params.Progress)

	agent.cancel(id)

	task := editor.Output(awaitGoingChip(editor).TaskID, P{"waitMs": editortest.Long}).Task
	assert.Equal(t, "cancelled", task.Status)
	assert.False(t, editortest.Alive(task.PID))
	assert.Contains(t, agent.collectAttached(), "4200")
	assert.False(t, slices.ContainsFunc(agent.seen, func(m mcpMessage) bool { return m.ID == id }), "a cancelled call was answered")
}

func TestMCPCancelAfterEveryAnswerRepeatsNoResult(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent("--chat", "chat")
	editor.Finish("echo result-$((0))")
	var told strings.Builder

	for i := 1; i <= 4; i++ {
		id := agent.send("execute", P{"command": fmt.Sprintf("echo result-$((%d))", i)})
		result := agent.result(id)
		agent.cancel(id)
		told.WriteString(result.Content[0].Text + result.attached())
	}
	agent.leave()

	told.WriteString(editor.Prepare().Text)
	for i := range 5 {
		assert.Equal(t, 1, strings.Count(told.String(), fmt.Sprint("result-", i)), i)
	}
}

func TestMCPDroppedResultIsStillPendingAfterTheRelayHasEnded(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent("--chat", "chat")
	agent.stdout.Close()

	agent.send("execute", P{"command": "echo $((6 * 7))00"})
	_ = agent.cmd.Wait() // it ends when it cannot write the result

	editor.AwaitChip(editor.Tasks()[0].ID, func(chip wire.Chip) bool { return chip.Pending })
	assert.Contains(t, p.agent("--chat", "chat").awaitAttached(), "4200")
}

func TestMCPResultOutlivesAnAgentThatIsGone(t *testing.T) {
	for name, depart := range map[string]func(*mcpAgent){
		"stdin ends": func(*mcpAgent) {},
		"SIGTERM":    func(a *mcpAgent) { assert.NoError(a.t, a.cmd.Process.Signal(syscall.SIGTERM)) },
		"stdout is closed": func(a *mcpAgent) {
			a.stdout.Close()
			a.send("process_list", nil)
			_ = a.cmd.Wait() // the status is checked below
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, editor := placeWithEditor(t)
			require.NoError(t, syscall.Mkfifo(filepath.Join(p.workspace, "gate"), 0o600))
			agent := p.agent("--chat", "chat")
			editor.Finish("echo $((6 * 7))00")
			agent.request("tools/call", P{"name": "execute", "arguments": P{"command": "echo going; cat gate; echo $((6 * 9))00", "timeout": "1m"}})
			chip := awaitGoingChip(editor)

			depart(agent)

			assert.Zero(t, agent.leave())
			require.NoError(t, os.WriteFile(filepath.Join(p.workspace, "gate"), nil, 0))
			assert.Equal(t, "completed", editor.AwaitFinishedChip(chip.TaskID).Status)
			attached := p.agent("--chat", "chat").collectAttached()
			assert.Contains(t, attached, "4200")
			assert.Contains(t, attached, "5400")
		})
	}
}

func TestMCPJoinsANewHostAfterItsHostIsGone(t *testing.T) {
	for name, end := range map[string]func(*place){
		"stopped": func(p *place) { p.commandLine("stop", "--all") },
		"killed": func(p *place) {
			logs, err := filepath.Glob(filepath.Join(p.stateDir, "hosts", "*.log"))
			require.NoError(p.t, err)
			require.Len(p.t, logs, 1)
			log, err := os.ReadFile(logs[0])
			require.NoError(p.t, err)
			require.NoError(p.t, syscall.Kill(editortest.PIDs(p.t, string(log))[0], syscall.SIGKILL))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, editor := placeWithEditor(t)
			agent := p.agent()
			id := agent.send("execute", P{"command": "echo going; sleep 60", "timeout": "1m"})
			awaitGoingChip(editor)

			end(p)

			failed := agent.result(id)
			assert.True(t, failed.IsError)
			assert.Contains(t, failed.Content[0].Text, "The next call starts it again")
			next := agent.call("execute", P{"command": "echo $((6 * 7))00"})
			assert.Contains(t, next.Content[0].Text, "4200")
			assert.Contains(t, next.attached(), "interrupted")
		})
	}
}
