//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/sandbox"
)

func (a *mcpAgent) callWith(meta P, tool string, arguments P) mcpResult {
	return a.result(a.request("tools/call", P{"name": tool, "_meta": meta, "arguments": arguments}))
}

func TestReadOnlyCodexAsksForAllButReading(t *testing.T) {
	p, _ := guardedPlace(t, "")
	if len(sandbox.Layers()) == 0 {
		t.Skip("without a sandbox, these ask in any mode")
	}
	agent := p.namedAgent("codex-mcp-client", "--guard")
	inMode := func(mode, tool string, arguments P) guardedResult {
		return guardedResultOf(t, agent.callWith(P{"x-codex-turn-metadata": P{"sandbox_mode": mode}}, tool, arguments).Meta.Data)
	}
	shell := inMode("workspace-write", "execute", P{"command": "cat", "run_in_background": true})
	require.NotEqual(t, "waiting_for_approval", shell.Status)

	for _, mode := range []string{"read-only", "a-later-mode"} {
		for _, command := range []string{"touch made", "echo x > made", "ls; sed -i s/a/b/ made"} {
			asking := inMode(mode, "execute", P{"command": command, "timeout": "10ms"})
			assert.Equal(t, "waiting_for_approval", asking.Status, command)
			assert.Contains(t, asking.Note, "This Codex session is read-only")
		}
		assert.Equal(t, "exited", inMode(mode, "execute", P{"command": "ls | wc -l", "timeout": "45s"}).Status)
	}
	assert.Equal(t, "waiting_for_approval", inMode("read-only", "process_input", P{"process_id": shell.ID, "text": "x\n", "wait_timeout": "10ms"}).Status)
	assert.NoFileExists(t, filepath.Join(p.workspace, "made"))
}

func TestRuleThatSetupCannotCarryMakesEveryCommandAsk(t *testing.T) {
	p, _ := guardedPlace(t, "")
	p.env = append(p.env, "GEMINI_CLI_HOME=")
	settings := p.at(".gemini").workspace + "/settings.json"
	require.NoError(t, os.WriteFile(settings, []byte(`{"tools": {"exclude": ["run_shell_command"]}}`), 0o600))
	said, _, _ := p.commandLine("setup", "gemini")
	require.Contains(t, said, "so it asks before every command")
	var written struct {
		MCPServers map[string]struct{ Args []string }
	}
	data, _ := os.ReadFile(settings)
	require.NoError(t, json.Unmarshal(data, &written))

	result := p.agent(written.MCPServers["chipd"].Args[1:]...).call("execute", P{"command": "ls", "timeout": "10ms"})

	assert.Equal(t, "waiting_for_approval", guardedResultOf(t, result.Meta.Data).Status)
}

func TestConversationsOfVSCodesChatKeepApart(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.namedAgent("Visual Studio Code")
	one, two := P{"vscode.conversationId": "one"}, P{"vscode.conversationId": "two"}
	id := finishLater(editor, agent, one, "echo $((6 * 7))00")

	other := agent.callWith(two, "process_list", P{})

	assert.NotContains(t, other.Content[0].Text, id)
	assert.Empty(t, other.attached())
	assert.Contains(t, agent.callWith(one, "process_list", P{}).Content[0].Text, id)
}

func TestCopilotsConversationsInOneProcessKeepApart(t *testing.T) {
	p, editor := placeWithEditor(t)
	var servers []*mcpAgent
	for _, session := range []string{"one", "two"} {
		p.env = []string{"COPILOT_AGENT_SESSION_ID=" + session}
		servers = append(servers, p.namedAgent("copilot-cli"))
	}
	p.env = []string{"COPILOT_PROJECT_DIR=" + p.workspace}
	prompt := func(session string) string {
		stdout, _, _ := p.piped(`{"hook_event_name": "UserPromptSubmit", "session_id": "`+session+`"}`, "hook")
		return stdout
	}
	prompt("two")

	finishLater(editor, servers[0], nil, "echo $((6 * 7))00")

	assert.Empty(t, prompt("two"))
	assert.Regexp(t, `^\{"additionalContext":".*4200`, untilSaid(func() string { return prompt("one") }))
}

func TestEndOfATurnShowsTheChipsAndDeliversNothing(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent, meta := p.agent(), P{"sessionId": "s"}
	editor.AwaitChip(agent.answer(agent.callWith(meta, "execute", P{"command": "sleep 600", "run_in_background": true})).ID, anyChip)
	finishLater(editor, agent, meta, "echo $((6 * 7))00; exit 3")

	for _, event := range []string{"Stop", "AfterAgent"} {
		line := untilSaid(func() string {
			stdout, _, _ := p.piped(`{"hook_event_name": "`+event+`", "session_id": "s"}`, "hook")
			return stdout
		})
		assert.JSONEq(t, `{"systemMessage": "chipd chips: ✗ read; echo $((6 * 7))00; exit 3 · Exited with code 3   … sleep 600 · Running"}`, line)
	}
	assert.Contains(t, p.hookResults("UserPromptSubmit", "s"), "4200")
}

func TestCodexIsWokenByAFixedSentence(t *testing.T) {
	p, _ := placeWithEditor(t)
	bin := t.TempDir()
	require.NoError(t, os.WriteFile(bin+"/codex", []byte("#!/bin/sh\necho \"$@\" > \"$0.tmp\" && mv \"$0.tmp\" \"$0.called\"\n"), 0o700))
	p.env = []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
	agent := p.namedAgent("codex-mcp-client", "--wake", "codex")

	agent.callWith(P{"sessionId": "s"}, "execute", P{"command": untilReleased + "; echo $((6 * 7))00", "run_in_background": true, "wake_on_exit": true})
	p.release()

	require.Eventually(t, func() bool { _, err := os.Stat(bin + "/codex.called"); return err == nil }, editortest.Patience, 10*time.Millisecond)
	called, _ := os.ReadFile(bin + "/codex.called")
	const sentence = "[chipd] A background command has finished. Go on with its result."
	assert.Equal(t, "queue --thread s --message "+sentence, strings.TrimSpace(string(called)))
	woken := func() string {
		stdout, _, _ := p.piped(`{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "`+sentence+`"}`, "hook")
		return stdout
	}
	assert.Contains(t, untilSaid(woken), "4200")
	assert.Contains(t, untilSaid(woken), `"decision":"block"`, "a wake without a result starts no turn")
}
