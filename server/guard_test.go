//go:build unix

package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

const guardRules = `
[[rule]]
command = "mkdir asked"
decision = "ask"
reason = "Makes a folder"

[[rule]]
command = "mkdir denied"
decision = "deny"
reason = "Not that folder"
`

// guardedSite has a home folder apart from its workspace, with guardRules in it.
type guardedSite struct {
	*site
	home string
}

func newGuardedSite(t *testing.T) guardedSite {
	s := guardedSite{site: newSite(t, false)}
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	s.home = home
	s.env = append(s.env, "HOME="+home, "PATH="+s.path("bin")+":"+os.Getenv("PATH"))
	require.NoError(t, os.MkdirAll(filepath.Dir(s.rulesFile()), 0o700))
	require.NoError(t, os.WriteFile(s.rulesFile(), []byte(guardRules), 0o600))
	return s
}

func (s guardedSite) rulesFile() string { return filepath.Join(s.home, ".config/chipd/policy.toml") }

func (s guardedSite) guarded() *editor {
	return s.editor(P{"guard": true, "carryOver": true, "killGraceMs": 200})
}

// newGuardedEditor skips the test unless the sandbox has a layer that names refusals.
func newGuardedEditor(t *testing.T) (*editor, guardedSite) {
	t.Parallel()
	if layers := sandbox.Layers(); !slices.Contains(layers, "seccomp") {
		t.Skipf("this machine's sandbox has only %v", layers)
	}
	s := newGuardedSite(t)
	return s.guarded(), s
}

// newEditorWithoutSandbox is for a test that does not run beside others.
func newEditorWithoutSandbox(t *testing.T) (*editor, guardedSite) {
	t.Setenv("CHIPD_SANDBOX_OFF", "all")
	s := newGuardedSite(t)
	return s.guarded(), s
}

// ask makes a tool call that must come to wait for approval.
func (ed *editor) ask(tool string, arguments P) wire.Task {
	ed.t.Helper()
	answer := ed.useTool(tool, arguments, P{"approvalWaitMs": 0})
	require.Equal(ed.t, "waiting_for_approval", answer.str("status"), answer.Text)
	require.Equal(ed.t, false, answer.fields["success"])
	return *answer.Task
}

func (ed *editor) sendAnswer(task wire.Task, more ...P) editortest.Call {
	params := append(more, P{})[0]
	params["taskId"], params["approvalId"] = task.ID, task.Approval.ID
	return ed.Send("task/approve", params)
}

func (ed *editor) answer(task wire.Task, more ...P) wire.Task {
	ed.t.Helper()
	return editortest.Result[wire.Task](ed.sendAnswer(task, more...))
}

// awaitQuestion returns what answer needs of the task.
func (ed *editor) awaitQuestion(taskID string) wire.Task {
	ed.t.Helper()
	chip := ed.AwaitChip(taskID, func(chip wire.Chip) bool { return chip.Approval != nil })
	return wire.Task{ID: taskID, Approval: chip.Approval}
}

func TestInitializeReportsTheSandboxOnlyUnderTheGuard(t *testing.T) {
	greeting := func(options P) string {
		return string(rpc.Marshal(editortest.Result[P](newSite(t, false).connect().Send("initialize", P{"initializationOptions": options}))))
	}
	assert.NotContains(t, greeting(P{}), `"sandbox"`)
	assert.Contains(t, greeting(P{"guard": true}), `"sandbox":`+string(rpc.Marshal(append([]string{}, sandbox.Layers()...))))
	t.Setenv("CHIPD_SANDBOX_OFF", "all")
	assert.Contains(t, greeting(P{"guard": true}), `"sandbox":[]`)
}

func TestToolsStayShortUnderTheGuard(t *testing.T) {
	tools := newEditor(t, P{"guard": true, "carryOver": true, "wake": true, "resultsWith": "either"}).listTools()

	assert.Contains(t, toolSchema(t, tools[0]).Properties, "needs")
	assert.Less(t, len(rpc.Marshal(tools)), 6400)
}

func TestBlockedWriteNamesTheNeedThatAllowsIt(t *testing.T) {
	ed, s := newGuardedEditor(t)
	command := "touch inside " + s.home + "/outside"

	blocked := ed.execute(command)

	assert.FileExists(t, ed.path("inside"))
	assert.NoFileExists(t, s.home+"/outside")
	assert.Equal(t, []any{P{"kind": "write", "target": s.home + "/outside"}}, blocked.fields["blocked"])
	assert.Contains(t, blocked.str("note"), `needs ["write:`+s.home+`/outside"]`)

	require.NoError(t, os.Mkdir(s.home+"/data", 0o700))
	task := ed.ask("execute", P{"command": "touch ~/data/granted ~/outside", "needs": "write:~/data"})
	assert.Equal(t, []string{"write:" + s.home + "/data"}, task.Approval.Needs)
	ed.answer(task)
	ed.readProcess(task.ID, "")
	assert.FileExists(t, s.home+"/data/granted")
	assert.NoFileExists(t, s.home+"/outside")
}

func TestApprovalAloneDoesNotLiftTheSandbox(t *testing.T) {
	ed, s := newGuardedEditor(t)
	task := ed.ask("execute", P{"command": "mkdir asked ~/outside"})

	ed.answer(task)

	assert.NotEmpty(t, ed.readProcess(task.ID, "").Task.Blocked)
	assert.DirExists(t, ed.path("asked"))
	assert.NoDirExists(t, s.home+"/outside")
}

func TestPersonsCommandIsNotGuarded(t *testing.T) {
	ed, s := newGuardedEditor(t)

	ed.Run("mkdir denied ~/outside")

	assert.DirExists(t, s.home+"/outside")
}

func TestCommandCannotReachTheRulesOrTheState(t *testing.T) {
	ed, s := newGuardedEditor(t)

	ed.execute("echo >" + s.rulesFile() + "; touch " + s.stateDir + "/mine")
	granted := ed.useTool("execute", P{"command": "true", "needs": []string{"write:" + s.rulesFile()}})

	assert.NoFileExists(t, s.stateDir+"/mine")
	assert.True(t, ed.execute("mkdir denied").IsError)
	assert.Contains(t, granted.str("error"), "chipd's own")
}

func TestDeniedOrImpossibleCommandLeavesNoTask(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	for want, arguments := range map[string]P{
		"Not that folder":   {"command": "true && /bin/mkdir 'denied'"},
		`"internet" is not`: {"command": "true", "needs": []string{"internet"}},
		"a list such as":    {"command": "true", "needs": 3},
		"no directory":      {"command": "mkdir asked", "workdir": "nowhere"},
	} {
		answer := ed.useTool("execute", arguments)

		assert.True(t, answer.IsError)
		assert.Contains(t, answer.str("error"), want)
	}
	assert.Empty(t, ed.Tasks())
	assert.Empty(t, ed.Chips())
}

func TestWaitingTaskHasAChipAndNoProcess(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	call := ed.sendTool("execute", P{"command": "mkdir asked && echo made # \u202e", "timeout": longWait}, P{"taskId": "t"})

	question := ed.awaitQuestion("t")

	task := ed.Tasks()[0]
	assert.Equal(t, []any{"working", "waitingForApproval", 0, "input"}, []any{task.Status, task.Phase, task.PID, ed.Chips()[0].Icon})
	want := wire.Approval{ID: task.Approval.ID, Command: "mkdir asked && echo made # ⟨U+202E⟩", Cwd: ed.workspace, Reason: "Makes a folder", Needs: []string{}}
	assert.Equal(t, want, *question.Approval)
	assert.NoDirExists(t, ed.path("asked"))

	ed.answer(question)

	assert.Equal(t, "made", ed.toolAnswer(call).str("output"))
	assert.Equal(t, jsonrpc2.Code(wire.CodeWrongState), ed.sendAnswer(question).Refusal().Code)
	assert.Empty(t, ed.Prepare().Attachments, "the call has delivered it")
}

func TestModelIsToldOnceThatTheUserSaidNo(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	call := ed.sendTool("execute", P{"command": "mkdir asked", "timeout": longWait}, P{"taskId": "t"})
	ed.awaitQuestion("t")

	ed.Cancel("t")

	assert.Contains(t, ed.toolAnswer(call).str("note"), "The user said no")
	assert.Empty(t, ed.Prepare().Notices)

	later := ed.useTool("execute", P{"command": "mkdir asked", "timeout": "10ms"})
	require.Equal(t, "waiting_for_approval", later.str("status"))
	ed.answer(*later.Task, P{"refuse": true})
	assert.Contains(t, ed.Prepare().Notices[0], "the user said no")
	assert.NoDirExists(t, ed.path("asked"))
}

func TestModelIsToldThatACommandItWithdrewNeverRan(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	id := ed.ask("execute", P{"command": "mkdir asked"}).ID

	signalled := ed.useTool("process_signal", P{"process_id": id, "signal": "kill"})

	assert.Contains(t, signalled.str("message"), "before it ran")
	assert.Contains(t, ed.readProcess(id, "").str("note"), "before it ran")
}

func TestWaitingTaskNeverStartsAfterARestart(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	task := ed.ask("execute", P{"command": "mkdir asked"})
	s.close()

	next := s.neighbour().editor()

	assert.Equal(t, "interrupted", next.Tasks()[0].Reason)
	assert.Equal(t, jsonrpc2.Code(wire.CodeWrongState), next.sendAnswer(task).Refusal().Code)
	assert.Contains(t, next.Prepare().Text, "never ran")
	assert.NoDirExists(t, ed.path("asked"))
}

func TestCallCanWaitForTheAnswerOrBeResumed(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	patient := ed.sendTool("execute", P{"command": "sleep 600 | tee", "run_in_background": true}, P{"taskId": "t", "approvalWaitMs": long})
	ed.answer(ed.awaitQuestion("t"))
	assert.Equal(t, "running", ed.toolAnswer(patient).str("status"))

	arguments := P{"command": "echo once | tee -a log", "timeout": longWait}
	task := ed.ask("execute", arguments)
	ed.answer(task)
	resumed := ed.useTool("execute", arguments, P{"taskId": task.ID, "resume": true})

	assert.Equal(t, "once", resumed.str("output"))
	assert.Equal(t, "once", ed.execute("cat log").str("output"))
	assert.Empty(t, ed.Prepare().Attachments)
}

func TestInstallAsksForTheNetworkUntilTheAnswerIsAlways(t *testing.T) {
	ed, _ := newGuardedEditor(t)
	ed.write("bin/npm", "#!/bin/sh\necho installed\n")
	first := ed.ask("execute", P{"command": "npm ci"})
	assert.Equal(t, []string{"network"}, first.Approval.Needs)
	ed.answer(first)

	second := ed.ask("execute", P{"command": "npm ci"})
	assert.Contains(t, second.Approval.Always, "let npm use the network")
	ed.answer(second, P{"always": true})

	assert.Equal(t, "installed", ed.execute("npm install left-pad").str("output"))
	assert.NoDirExists(t, ed.path(".chipd"))
}

func TestBrokenRulesMakeEverythingAsk(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	assert.Equal(t, true, ed.execute("ls").fields["success"])

	require.NoError(t, os.WriteFile(s.rulesFile(), []byte("\n[[rule]\n"), 0o600))

	assert.Contains(t, ed.ask("execute", P{"command": "ls"}).Approval.Reason, "policy.toml, line 2")
}

func TestCarriedVariableCountsAsInFrontWithoutASandbox(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	ed.Run("export GIT_EXTERNAL_DIFF=x")

	task := ed.ask("execute", P{"command": "ls"})

	assert.Contains(t, task.Approval.Reason, "GIT_EXTERNAL_DIFF")
	assert.Empty(t, task.Approval.Always)
	ed.Run("unset GIT_EXTERNAL_DIFF")
	assert.Equal(t, true, ed.execute("ls").fields["success"])
}

func TestSandboxedCommandLeavesNoVariableToAPersons(t *testing.T) {
	ed, _ := newGuardedEditor(t)
	ed.Run("export A=person B=person")

	ed.execute("mkdir sub && cd sub && export B=model")

	assert.Equal(t, "person model", ed.execute("echo $A $B").str("output"))
	assert.Equal(t, "person person sub", ed.Run("echo $A $B ${PWD##*/}").Output)
}

func TestFailureHintsAtASandboxThatNamesNothing(t *testing.T) {
	t.Setenv("CHIPD_SANDBOX_OFF", "seccomp")
	if len(sandbox.Layers()) == 0 {
		t.Skip("this machine has no sandbox")
	}
	s := newGuardedSite(t)

	answer := s.guarded().execute("touch ~/outside")

	assert.Contains(t, answer.str("note"), "again with needs")
	assert.NoFileExists(t, s.home+"/outside")
}

func TestAlwaysThatCannotBeStoredNamesTheCauseAndLeavesTheQuestionOpen(t *testing.T) {
	ed, s := newEditorWithoutSandbox(t)
	require.NoError(t, os.Symlink("nowhere", filepath.Dir(s.rulesFile())+"/workspaces"))
	task := ed.ask("execute", P{"command": "mkdir made"})

	refusal := ed.sendAnswer(task, P{"always": true}).Refusal()

	assert.Equal(t, jsonrpc2.Code(wire.CodeLaunch), refusal.Code)
	assert.Contains(t, refusal.Message, "chipd/workspaces")
	assert.NotZero(t, ed.answer(task).PID)
}
