//go:build unix

package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

func (s guardedSite) setRules(text string) {
	require.NoError(s.t, os.WriteFile(s.rulesFile(), []byte(text), 0o600))
}

func (s guardedSite) makeFolder(name string) string {
	require.NoError(s.t, os.MkdirAll(s.home+"/"+name, 0o700))
	return s.home + "/" + name
}

func (ed *editor) removableRules() (rules []wire.Rule) {
	for _, rule := range editortest.Result[wire.RuleList](ed.Send("rules/list", P{})).Rules {
		if rule.Removable {
			rules = append(rules, rule)
		}
	}
	return rules
}

// executeApproved runs a command that must ask, and returns its question and its result.
func (ed *editor) executeApproved(arguments P, answer ...P) (wire.Approval, toolAnswer) {
	ed.t.Helper()
	task := ed.ask("execute", arguments)
	ed.answer(task, answer...)
	return *task.Approval, ed.useTool("execute", arguments, P{"taskId": task.ID, "resume": true})
}

func TestChatKeepsAGrantUntilItIsTakenBack(t *testing.T) {
	ed, s := newGuardedEditor(t)
	data := s.makeFolder("data")
	again := P{"command": "touch ~/data/again", "needs": "write:~/data"}

	_, granted := ed.executeApproved(P{"command": "true", "needs": "write:~/data"}, P{"forChat": true})
	require.False(t, granted.IsError)

	ed.execute("for name in later; do touch ~/data/$name; done")
	assert.FileExists(t, data+"/later")
	assert.Equal(t, true, ed.useTool("execute", again).fields["success"])
	assert.Equal(t, "waiting_for_approval", ed.useTool("execute", again, P{"chatId": "other", "approvalWaitMs": 0}).str("status"))
	assert.NoDirExists(t, filepath.Dir(s.rulesFile())+"/workspaces")

	kept := ed.removableRules()
	require.Len(t, kept, 1)
	assert.Regexp(t, "^Let every command write to .*, in the chat", kept[0].Text, "a list cuts off the end of a long text")
	assert.Contains(t, kept[0].Text, data)
	ed.Do("rules/remove", P{"id": kept[0].ID})

	ed.execute("touch ~/data/last")
	assert.NoFileExists(t, data+"/last")
	ed.ask("execute", again)
}

func TestChatDoesNotKeepUnsandboxed(t *testing.T) {
	ed, _ := newGuardedEditor(t)
	arguments := P{"command": "true", "needs": "unsandboxed"}

	ed.executeApproved(arguments, P{"forChat": true})

	ed.ask("execute", arguments)
	assert.Empty(t, ed.removableRules())
}

func TestRefusalsMessageReachesTheModel(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	call := ed.sendTool("execute", P{"command": "mkdir asked", "timeout": longWait}, P{"taskId": "t"})
	question := ed.awaitQuestion("t")
	assert.Equal(t, jsonrpc2.InvalidParams, ed.sendAnswer(question, P{"message": "No"}).Refusal().Code, "it must not pass for a yes")

	ed.answer(question, P{"refuse": true, "message": "Use build/\ninstead"})

	assert.Contains(t, ed.toolAnswer(call).Text, "The user's message: Use build/ instead")
	ed.answer(ed.ask("execute", P{"command": "mkdir asked"}), P{"refuse": true, "message": "Not now"})
	assert.Contains(t, ed.Prepare().Notices[0], "The user's message: Not now")
}

func TestDenyAddedWhileACommandWaitsStopsIt(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	call := ed.sendTool("execute", P{"command": "mkdir late", "timeout": longWait}, P{"taskId": "t"})
	question := ed.awaitQuestion("t")
	s.setRules("[[rule]]\ncommand = 'mkdir'\ndecision = 'deny'\nreason = 'No more folders'\n")

	ed.answer(question, P{"always": true})

	assert.Contains(t, ed.toolAnswer(call).Text, "No more folders")
	assert.NoDirExists(t, ed.path("late"))
	assert.Empty(t, ed.removableRules())
}

func TestAlwaysShowsInTheRowAndCanBeTakenBack(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	ed.executeApproved(P{"command": "mkdir -p made"}, P{"always": true})

	assert.Equal(t, "Allowed by a rule: let exactly `mkdir -p made` run", ed.execute("mkdir -p made").Row.Note)

	rules := editortest.Result[wire.RuleList](ed.Send("rules/list", P{})).Rules
	require.Len(t, rules, 3)
	assert.Contains(t, ed.Send("rules/remove", P{"id": rules[0].ID}).Refusal().Message, "edit "+s.rulesFile())
	ed.Do("rules/remove", P{"id": rules[2].ID})
	ed.ask("execute", P{"command": "mkdir -p made"})
	assert.Equal(t, jsonrpc2.InvalidParams, ed.Send("rules/remove", P{"id": rules[2].ID}).Refusal().Code)
}

func TestAlwaysStoresNoSecret(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	token := strings.Repeat("k3Jx9", 6)
	ed.write("bin/curl", "#!/bin/sh\n")
	ed.write("bin/git", "#!/bin/sh\n")

	for _, command := range []string{
		"curl -H 'Authorization: Bearer " + token + "' https://example.com",
		"curl -u ann:" + token + " https://example.com",
		"curl 'https://example.com/?api_key=" + token + "'",
		"curl --password " + token,
		`curl -d '{"password": "` + token + `"}' https://example.com`,
	} {
		question, _ := ed.executeApproved(P{"command": command}, P{"always": true})
		assert.Empty(t, question.Always, command)
		assert.Contains(t, question.Reason, "it holds a secret", command)
	}
	assert.NoDirExists(t, filepath.Dir(s.rulesFile())+"/workspaces")

	question, _ := ed.executeApproved(P{"command": "git fetch https://ann:" + token + "@example.com/x"}, P{"always": true})
	assert.Contains(t, question.Always, "`git fetch`, with any arguments")
	stored, _ := os.ReadFile(ed.removableRules()[0].File)
	assert.NotContains(t, string(stored), token)
}

func TestStandingSettingsHoldForEveryCommand(t *testing.T) {
	ed, s := newGuardedEditor(t)
	ed.write(".env", "first")
	ed.write("keys/a", "second")
	ed.write(".chipd/policy.toml", "[sandbox]\nhide = ['keys']\nwrite = ['~/other']\n")
	s.makeFolder("other")
	s.setRules("[sandbox]\nwrite = ['~/data']\nhide = ['.env']\n")

	answer := ed.execute("cat .env keys/a; touch ~/data/made ~/other/made")

	assert.NotRegexp(t, "first|second", answer.Text)
	assert.Contains(t, answer.Task.Blocked, wire.Blocked{Kind: "read", Target: ed.path(".env")})
	assert.FileExists(t, s.home+"/data/made")
	assert.NoFileExists(t, s.home+"/other/made")
}

func TestEveryFolderOfTheWorkspaceIsWritable(t *testing.T) {
	_, s := newGuardedEditor(t)
	first, second, third := s.makeFolder("first"), s.makeFolder("second"), s.makeFolder("third")
	ed := s.connect()
	ed.Initialize(P{"workspaceFolders": []P{{"uri": "file://" + first}, {"uri": "file://" + second}}, "initializationOptions": P{"guard": true}})

	ed.execute("touch made ../second/made ../third/made")

	assert.FileExists(t, first+"/made")
	assert.FileExists(t, second+"/made")
	assert.NoFileExists(t, third+"/made")
	ed.ask("execute", P{"command": "rm -r ../second"})
}

func TestHomeFolderAsTheWorkspaceIsNotWritableUnasked(t *testing.T) {
	_, s := newGuardedEditor(t)
	build := s.makeFolder("build")
	ed := s.connect()
	ed.Initialize(P{"rootUri": "file://" + s.home, "initializationOptions": P{"guard": true}})

	assert.NotEmpty(t, ed.execute("rm -r build").Task.Blocked)

	assert.DirExists(t, build)
	question, _ := ed.executeApproved(P{"command": "rm -r build", "needs": "write:."})
	assert.Contains(t, question.Reason, "your whole home folder")
	assert.NoDirExists(t, build)
}

func TestChipAndRowShowWhatWasBlocked(t *testing.T) {
	ed, s := newGuardedEditor(t)
	want, note := []wire.Blocked{{Kind: "write", Target: s.home + "/outside"}}, "The sandbox blocked writing to "+s.home+"/outside"

	row := ed.execute("echo > ~/outside").Row
	chip := ed.AwaitFinishedChip(ed.useTool("execute", P{"command": "echo > ~/outside", "run_in_background": true}).Task.ID)

	assert.Equal(t, []any{want, note}, []any{row.Blocked, row.Note})
	assert.Equal(t, []any{want, note}, []any{chip.Blocked, chip.Note})
}

func TestChipAndRowShowSettingsThatCouldNotBeProtected(t *testing.T) {
	t.Setenv("CHIPD_SANDBOX_OFF", "mounts,seccomp")
	ed := newGuardedSite(t).guarded()
	if len(sandbox.Layers()) == 0 {
		t.Skip("this machine has no Landlock")
	}
	ed.write(".mcp.json", "")
	want := []string{ed.path(".mcp.json")}

	row := ed.execute("echo 1 > .mcp.json").Row
	chip := ed.AwaitFinishedChip(ed.useTool("execute", P{"command": "echo 22 > .mcp.json", "run_in_background": true}).Task.ID)

	assert.Equal(t, [][]string{want, want}, [][]string{row.Changed, chip.Changed})
	assert.Contains(t, chip.Note, "Changed settings that other programs obey: "+want[0])
}
