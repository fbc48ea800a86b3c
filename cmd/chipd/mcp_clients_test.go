//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func (r mcpResult) size() (bytes int) {
	for _, block := range r.Content {
		bytes += len(block.Text)
	}
	return bytes
}

func TestMCPNoCallOutwaitsItsClient(t *testing.T) {
	p, _ := placeWithEditor(t)
	agent := p.agent("--max-wait", "200ms")

	started := agent.answer(agent.call("execute", P{"command": "sleep 300", "timeout": "10m", "wait_for_previous": true}))

	assert.True(t, started.Running)
	assert.NotContains(t, started.Note, "wait_for_previous")
	for _, wait := range []any{600, "600", "1 h", 1e30} {
		assert.True(t, agent.answer(agent.call("process_output", P{"process_id": started.ID, "wait_timeout": wait})).Running)
	}
	assert.True(t, agent.call("process_output", P{"process_id": started.ID, "wait_timeout": "soon"}).IsError)
}

func TestMCPClientsTimeoutKillsNoBuild(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent()
	id := agent.send("execute", P{"command": "echo going; " + untilReleased + "; echo $((6 * 7))00", "timeout": "1m"})
	chip := awaitGoingChip(editor)

	agent.write(P{"method": "notifications/cancelled", "params": P{"requestId": id, "reason": "McpError: MCP error -32001: Request timed out"}})

	assert.Contains(t, agent.awaitAttached(), "Task `"+chip.TaskID+"` is still running")
	p.release()
	assert.Equal(t, "completed", editor.AwaitFinishedChip(chip.TaskID).Status)
	assert.Contains(t, agent.awaitAttached(), "4200")
}

func TestMCPReplyThatMayHaveBeenDroppedTakesNoOtherResult(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent("--chat", "chat")
	slow := agent.send("execute", P{"command": "echo going; " + untilReleased, "timeout": "1m"})
	awaitGoingChip(editor) // it has taken two seconds by now
	editor.Finish("echo $((6 * 7))00")

	p.release()

	assert.Equal(t, "Other results are waiting. Your next quick call, such as process_list, brings them.", agent.result(slow).attached())
	assert.Contains(t, agent.awaitAttached(), "4200")
}

func TestMCPResultsFitTheClientsLimit(t *testing.T) {
	for name, limit := range map[string]struct {
		bytes int
		flags []string
	}{"codex-mcp-client": {9000, nil}, "any": {4096, []string{"--max-bytes", "4096"}}, "small": {1024, []string{"--max-bytes", "1024"}}} {
		t.Run(name, func(t *testing.T) {
			p, editor := placeWithEditor(t)
			agent := p.namedAgent(name, append(limit.flags, "--chat", "chat")...)
			const flood = `for i in $(seq 3000); do echo "\"$i\" \\ ü $RANDOM"; done; echo end-$((6 * 7))`
			editor.Finish(flood + "a")
			editor.Finish(flood + "b")

			result := agent.call("execute", P{"command": flood, "timeout": "1m"})

			assert.LessOrEqual(t, result.size(), limit.bytes)
			assert.Contains(t, agent.answer(result).Output, "end-42")
			attached := result.attached()
			// A call may carry nothing while the one before it still holds its lease.
			for deadline := time.Now().Add(editortest.Patience); len(editor.Chips()) > 0 && time.Now().Before(deadline); {
				result = agent.call("process_output", P{"process_id": "none"})
				assert.LessOrEqual(t, result.size(), limit.bytes)
				attached += result.attached()
			}
			assert.Equal(t, []int{1, 1}, []int{strings.Count(attached, "end-42a"), strings.Count(attached, "end-42b")})
		})
	}
}

func TestMCPResultIsCutOnceAndKeepsEveryFailure(t *testing.T) {
	p, _ := placeWithEditor(t)
	var log strings.Builder
	for i := range 3000 {
		level, message := "info", "request served"
		if i%100 == 50 {
			level, message = "error", fmt.Sprintf("lookup of %s failed", strings.Repeat(string(rune('a'+i/100%26)), 3+i/100))
		}
		fmt.Fprintf(&log, `{"level":%q,"seq":%d,"message":%q,"path":"/api/items"}`+"\n", level, i, message)
	}
	require.NoError(t, os.WriteFile(filepath.Join(p.workspace, "log"), []byte(log.String()), 0o600))

	result := p.agent("--max-bytes", "9000").call("execute", P{"command": "cat log; exit 1"})

	assert.LessOrEqual(t, result.size(), 9000)
	assert.Equal(t, 30, strings.Count(result.Content[0].Text, `"level":"error"`))
	assert.NotContains(t, result.Content[0].Text, "bytes omitted")
}

func TestMCPDescriptionsNameTheClientsLongestWait(t *testing.T) {
	p, _ := placeWithEditor(t)
	listed := func(agent *mcpAgent) string { return string(agent.reply(agent.request("tools/list", P{})).Result) }

	brief := listed(p.agent("--max-wait", "7s"))

	assert.Contains(t, brief, "No call waits over 7s")
	assert.NotRegexp(t, `2m|10s|5m`, brief)
	assert.Regexp(t, "No call waits over 50s.*Default: 50s", listed(p.agent()))
	assert.Regexp(t, "No call waits over 9m.*Default: 2m", listed(p.namedAgent("claude-code")))
}

func TestMCPOutlivesLinesThatAreNoMessages(t *testing.T) {
	p, _ := placeWithEditor(t)
	agent := p.agent()

	_, err := io.WriteString(agent.stdin, "Loading profile...\r\n\n{\"cut\":\n42\n[]\n{}\n")

	require.NoError(t, err)
	assert.Equal(t, -32700, agent.await(func(m mcpMessage) bool { return m.Error != nil }).Error.Code)
	assert.Equal(t, "fine", agent.answer(agent.call("execute", P{"command": "echo fine"})).Output)
}

func TestMCPRunsCommandsInTheShellThatItWasGiven(t *testing.T) {
	p, _ := placeWithEditor(t)
	agent := p.agent("--shell", "sh")

	assert.Equal(t, "sh", agent.answer(agent.call("execute", P{"command": "basename $0"})).Output)
}

func TestMCPProgressSaysHowToApprove(t *testing.T) {
	p := newHostPlace(t)
	p.env = []string{"XDG_CONFIG_HOME=" + t.TempDir()}
	agent := p.agent("--guard")
	call := agent.send("execute", P{"command": "echo $((6 * 7))00", "needs": []string{"unsandboxed"}, "timeout": "50s"})

	progress := agent.await(func(m mcpMessage) bool { return strings.Contains(m.Params.Message, "chipd approve ") })

	_, id, _ := strings.Cut(progress.Params.Message, "chipd approve ")
	_, said, status := p.commandLine("approve", id)
	require.Zero(t, status, said)
	assert.Contains(t, agent.result(call).Content[0].Text, "4200")
}
