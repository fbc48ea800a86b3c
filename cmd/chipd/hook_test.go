//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// hook runs chipd hook as a child of this process, as the agents are, and returns what it adds to the prompt.
func (p *place) hook(event, session string) string {
	p.t.Helper()
	stdout, _, status := p.piped(fmt.Sprintf(`{"hook_event_name": %q, "session_id": %q, "prompt": "go on"}`, event, session), "hook")
	require.Zero(p.t, status)
	if stdout == "" {
		return ""
	}
	var output struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	require.NoError(p.t, json.Unmarshal([]byte(stdout), &output))
	assert.Equal(p.t, event, output.HookSpecificOutput.HookEventName)
	return output.HookSpecificOutput.AdditionalContext
}

// untilSaid allows for a busy machine, where a hook gives up and leaves its results to the next prompt.
func untilSaid(hook func() string) string {
	for range 4 {
		if said := hook(); said != "" {
			return said
		}
	}
	return ""
}

func (p *place) hookResults(event, session string) string {
	return untilSaid(func() string { return p.hook(event, session) })
}

// finishLater has the agent start a command that ends only after the call, and waits for that.
func finishLater(editor *editortest.Process, agent *mcpAgent, meta P, command string) (id string) {
	call := agent.request("tools/call", P{"name": "execute", "_meta": meta, "arguments": P{"command": "read; " + command, "run_in_background": true}})
	id = agent.answer(agent.result(call)).ID
	editor.AwaitChip(id, anyChip)
	editor.Do("task/input", P{"taskId": id, "text": "\n"})
	editor.AwaitFinishedChip(id)
	return id
}

func TestHookGivesEachConversationItsOwnResultsOnce(t *testing.T) {
	const prompt = "UserPromptSubmit"
	for name, way := range map[string]struct {
		event string
		join  func(p *place, session string) (*mcpAgent, P)
	}{
		"Claude Code": {prompt, func(p *place, session string) (*mcpAgent, P) {
			p.env = []string{"CLAUDE_CODE_SESSION_ID=" + session}
			return p.namedAgent("claude-code"), nil
		}},
		"Claude Code after --continue": {prompt, func(p *place, session string) (*mcpAgent, P) {
			p.env = []string{"CLAUDE_CODE_SESSION_ID=stale"}
			assert.Empty(p.t, p.hook("SessionStart", session))
			return p.namedAgent("claude-code"), nil
		}},
		"Codex": {prompt, func(p *place, session string) (*mcpAgent, P) { return p.agent(), P{"sessionId": session} }},
		"Gemini CLI": {"BeforeAgent", func(p *place, session string) (*mcpAgent, P) {
			assert.Empty(p.t, p.hook("BeforeAgent", session))
			return p.agent(), nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p, editor := placeWithEditor(t)
			for _, session := range []string{"one", "two"} {
				agent, meta := way.join(p, session)
				finishLater(editor, agent, meta, "echo $((6 * 7))"+session+"; exit 3")
			}

			context := p.hookResults(way.event, "one")

			assert.Equal(t, 1, strings.Count(context, "42one"))
			assert.NotContains(t, context, "42two")
			assert.Empty(t, p.hook(way.event, "one"))
			assert.Contains(t, p.hookResults(way.event, "two"), "42two")
		})
	}
}

func TestResumedConversationFindsItsTasksFromAnyFolder(t *testing.T) {
	p := newHostPlace(t)
	editor, below, meta := p.join(), p.at("sub"), P{"sessionId": "resumed"}
	agent := below.agent()
	id := finishLater(editor, agent, meta, "echo $((6 * 7))00")
	agent.leave()
	p.commandLine("stop", "--all")

	assert.Contains(t, p.at(t.TempDir()).hookResults("UserPromptSubmit", "resumed"), "4200", "from the store")

	resumed := p.at("elsewhere").agent()
	listed := resumed.result(resumed.request("tools/call", P{"name": "process_list", "_meta": meta}))
	assert.Contains(t, listed.Content[0].Text, id)
	assert.Empty(t, listed.attached())
}

func TestHookKeepsWithinTheAgentsLimit(t *testing.T) {
	p, editor := placeWithEditor(t)
	finishLater(editor, p.agent(), P{"sessionId": "long"}, "seq 5000; echo end-$((6 * 7)); exit 1")

	context := p.hookResults("UserPromptSubmit", "long")

	assert.LessOrEqual(t, len(context), 9000)
	assert.Contains(t, context, "end-42")
}

func TestHookNeverBlocksAPrompt(t *testing.T) {
	p := newHostPlace(t)
	finishLater(p.join(), p.agent(), P{"sessionId": "waiting"}, "echo $((6 * 7))00")
	for _, input := range []string{"", "not JSON", "{}", `{"session_id": 5}`, `{"session_id": "waiting", "hook_event_name": "SessionEnd"}`} {
		stdout, _, status := p.piped(input, "hook", "--flag-of-a-later-version", "word")
		assert.Empty(t, stdout, input)
		assert.Zero(t, status, input)
	}
	broken := *p.place
	broken.stateDir, broken.socketDir = t.TempDir(), "relative"
	assert.Empty(t, broken.hook("BeforeAgent", "waiting"))
	host := p.hostPID()
	editortest.Freeze(t, host)
	whileFrozen, _, status := p.piped(`{"session_id": "waiting", "hook_event_name": "UserPromptSubmit"}`, "hook")
	require.NoError(t, syscall.Kill(host, syscall.SIGCONT))

	assert.Empty(t, whileFrozen)
	assert.Zero(t, status)
	assert.Contains(t, p.hookResults("UserPromptSubmit", "waiting"), "4200", "nothing was lost")
}

func TestHookGivesAWorkingTasksErrorsOnce(t *testing.T) {
	p, editor := placeWithEditor(t)
	agent := p.agent()
	const watcher = `read; touch a.c; echo "a.c:3:1: error: no $((6 * 7))00"; sleep 600`
	call := agent.request("tools/call", P{"name": "execute", "_meta": P{"sessionId": "s"}, "arguments": P{"command": watcher, "run_in_background": true}})
	id := agent.answer(agent.result(call)).ID
	editor.AwaitChip(id, anyChip)
	editor.Do("task/input", P{"taskId": id, "text": "\n"})
	editor.AwaitChip(id, func(chip wire.Chip) bool { return chip.Problems.Errors > 0 })

	assert.Contains(t, p.hookResults("UserPromptSubmit", "s"), "no 4200")
	assert.Empty(t, p.hook("UserPromptSubmit", "s"))
}
