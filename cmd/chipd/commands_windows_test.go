package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// patient is a grace that only a failing test uses up.
var patient = P{"killGraceMs": 50_000}

func awaitPrompt(editor *editortest.Process, taskID string) wire.Prompt {
	return *editor.AwaitChip(taskID, func(chip wire.Chip) bool { return chip.Prompt != nil }).Prompt
}

func finalOutput(editor *editortest.Process, taskID string) string {
	editor.AwaitFinishedChip(taskID)
	return editor.Output(taskID).Output
}

func TestRunPrintsResultsAndTakesAnswers(t *testing.T) {
	cmd := newPlace(t).chipd("run", "--shell", "cmd", act("ask"), "exit 3")
	cmd.Stdin = strings.NewReader("yes\r\n")

	printed, _ := cmd.Output()

	assert.Contains(t, string(printed), `got "yes"`)
	assert.Contains(t, string(printed), "exited with code 3")
	assert.Equal(t, 1, cmd.ProcessState.ExitCode())
}

func TestOutputAndExitCodesAreTheCommandsOwn(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *place) {
		editor := p.serve(nil)

		assert.Equal(t, `a  b|Grüße|x&y|C:\dir|*`, editor.Run(act(`print "a  b" Grüße "x&y" "C:\dir" "*"`)).Output)
		assert.Equal(t, new(42), editor.Run(act("exit 42")).Task.ExitCode)
		assert.Equal(t, new(7), editor.Run("exit 7").Task.ExitCode)
		assert.Equal(t, "failed", editor.Run("no-such-program").Task.Status)
	})
}

func TestLongOutputArrivesWhole(t *testing.T) {
	lines := strings.Split(newPlace(t).serve(nil).Run(act("count 1000")).Output, "\n")

	require.Len(t, lines, 1000)
	assert.Equal(t, []string{"line 1", "line 1000"}, []string{lines[0], lines[999]})
}

func TestLongLineIsNotBroken(t *testing.T) {
	editortest.SkipUnderWine(t, "a soft wrap arrives as a line's end")
	line := strings.Repeat("x", 300)

	assert.Equal(t, line, newPlace(t).serve(nil).Run(act("print "+line)).Output)
}

func TestPipesGiveLinesAsWrittenAndNoInput(t *testing.T) {
	editor := newPlace(t).serve(nil)

	assert.Equal(t, "read [] ", editor.Run(act("slurp"), P{"terminal": false}).Output)
}

func TestWhatCannotBeRunIsRefusedWithItsCause(t *testing.T) {
	p := newPlace(t)
	editor := p.serve(nil)

	assert.Contains(t, editor.SendStart("echo a\necho b").Refusal().Message, "only the first line")
	assert.Contains(t, editor.SendStart("echo a", P{"cwd": "missing"}).Refusal().Message, "cannot enter the directory")
	p.shell = `.\cmd.exe`
	assert.Contains(t, p.serve(nil).SendStart("echo a").Refusal().Message, "cannot run the shell")
}

func TestQuestionIsAPromptAndTakesItsAnswer(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *place) {
		editor := p.serve(nil)
		id := editor.StartInBackground(act("ask")).ID
		assert.Equal(t, "Go on? [y/N]", strings.TrimSpace(awaitPrompt(editor, id).Text))

		editor.Do("task/input", P{"taskId": id, "text": "jä\n"})

		assert.Contains(t, finalOutput(editor, id), `got "jä"`)
	})
}

func TestPasswordIsASecretPromptAndIsMasked(t *testing.T) {
	editor := newPlace(t).serve(nil)
	id := editor.StartInBackground(act("password")).ID
	assert.True(t, awaitPrompt(editor, id).Secret)

	editor.Do("task/input", P{"taskId": id, "text": "correct-horse-9\n"})

	assert.Contains(t, finalOutput(editor, id), "got [redacted]")
}

func TestEndOfFileEndsAReader(t *testing.T) {
	editor := newPlace(t).serve(nil)
	id := editor.StartInBackground(act("slurp")).ID

	editor.Do("task/input", P{"taskId": id, "text": "one\ntwo", "eof": true})

	assert.Contains(t, finalOutput(editor, id), `read ["one" "two"]`)
}

func TestInterruptAndCancelLetAProgramCleanUp(t *testing.T) {
	for _, method := range []string{"task/signal", "task/cancel"} {
		editor := newPlace(t).serve(patient)
		id := editor.StartInBackground(act("catch")).ID
		editor.AwaitOutput(id, "waiting")

		editor.Do(method, P{"taskId": id, "signal": "interrupt"})

		assert.Equal(t, "cancelled", editor.AwaitFinishedChip(id).Status, method)
		assert.Contains(t, editor.Output(id).Output, "cleaned up", method)
	}
}

// startHiders returns a task's processes: a detached one whose parent has ended, and one that outlasts Ctrl-C.
func startHiders(t *testing.T, p *place, editor *editortest.Process) (taskID string, pids []int) {
	then := "; "
	if p.shell == "cmd" {
		then = " & "
	}
	taskID = editor.StartInBackground(act("detach") + then + act("stay")).ID
	require.Eventually(t, func() bool { return strings.Count(editor.Output(taskID).Output, "pid=") == 2 }, editortest.Patience, editortest.Patience/1000)
	pids = editortest.PIDs(t, editor.Output(taskID).Output)
	require.True(t, editortest.Alive(pids[0]) && editortest.Alive(pids[1]))
	return taskID, pids
}

func TestCancelLeavesNoDetachedGrandchild(t *testing.T) {
	inEachShell(t, func(t *testing.T, p *place) {
		editor := p.serve(nil)
		id, pids := startHiders(t, p, editor)

		task := editor.Cancel(id)

		assert.Equal(t, "cancelled", task.Status)
		assert.Empty(t, task.Survivors)
		editortest.AwaitGone(t, pids...)
	})
}

func TestKilledServerLeavesNoDetachedGrandchild(t *testing.T) {
	p := newPlace(t)
	editor := p.serve(nil)
	_, pids := startHiders(t, p, editor)

	editor.Signal(syscall.SIGKILL)

	editortest.AwaitGone(t, pids...)
}

func TestWhatStaysOnTheConsoleBecomesATask(t *testing.T) {
	editor := newPlace(t).serve(nil)

	report := editor.Run(act("leave"))

	require.NotEmpty(t, report.Task.LeftoverTaskID)
	assert.Equal(t, "cancelled", editor.Cancel(report.Task.LeftoverTaskID).Status)
	editortest.AwaitGone(t, editortest.PIDs(t, report.Output)...)
}

func TestDaemonOfAFinishedCommandLivesOn(t *testing.T) {
	editor := newPlace(t).serve(nil)
	report := editor.Run(act("detach"))
	daemon, err := os.FindProcess(editortest.PIDs(t, report.Output)[0])
	require.NoError(t, err)
	defer daemon.Kill()                             //nolint:errcheck // the test has failed if it is gone
	if id := report.Task.LeftoverTaskID; id != "" { // until it is known to have left the console
		editor.AwaitFinishedChip(id)
	}

	editor.CloseInput()
	editor.Wait()

	assert.True(t, editortest.Alive(daemon.Pid))
}

func TestServerIsReadyOnceItListens(t *testing.T) {
	editor := newPlace(t).serve(nil)

	chip := editor.AwaitChip(editor.StartInBackground(act("serve")).ID, func(chip wire.Chip) bool { return chip.Icon == "ready" })

	assert.Contains(t, chip.URL, "http://127.0.0.1:")
}

func TestDirectoryAndVariablesCarryOver(t *testing.T) {
	change := map[string]string{"cmd": `cd süb&set "Colour=/grün"&`, "bash": "cd süb; export Colour=grün; "}
	inEachShell(t, func(t *testing.T, p *place) {
		require.NoError(t, os.Mkdir(filepath.Join(p.workspace, "süb"), 0o700))
		editor := p.serve(P{"carryOver": true})
		prefix, known := change[p.shell]
		if !known {
			prefix = "cd süb; $env:Colour = 'grün'; "
		}

		first := editor.Run(prefix + act("exit 5"))

		assert.Equal(t, new(5), first.Task.ExitCode)
		assert.Empty(t, first.Output)
		assert.Regexp(t, "^süb /?grün$", editor.Run(act("state COLOUR")).Output)
	})
}

func TestVariablesAreOneWhateverTheirCase(t *testing.T) {
	editor := newPlace(t).serve(P{"env": P{"COLOUR": "red"}})

	assert.Equal(t, "colour=blue", strings.ToLower(editor.Run("set colour", P{"env": P{"colour": "blue"}}).Output))
}

func TestToolsNameTheShell(t *testing.T) {
	tools := editortest.Result[wire.ToolList](newPlace(t).serve(nil).Send("tools/list", nil)).Tools

	assert.Contains(t, tools[0].Description, "cmd.exe on Windows")
}

func TestGuardHasNoSandboxAndAsks(t *testing.T) {
	editor := newPlace(t).serve(P{"guard": true})

	editor.Send("tools/call", P{"chatId": editor.Chat, "name": "execute", "arguments": P{"command": "echo hi"}})

	editortest.AwaitNotification(editor.Editor, "chips/didChange", func(chat wire.Chat) bool {
		return len(chat.Chips) == 1 && chat.Chips[0].Approval != nil
	})
}

func TestDenyRuleSeesThroughAnExtension(t *testing.T) {
	p := newPlace(t)
	require.NoError(t, os.Mkdir(filepath.Join(p.workspace, ".chipd"), 0o700))
	rules := "[[rule]]\r\ncommand = 'git push'\r\ndecision = 'deny'\r\n"
	require.NoError(t, os.WriteFile(filepath.Join(p.workspace, ".chipd", "policy.toml"), []byte(rules), 0o600))

	printed, _ := p.chipd("policy", "check", "--json", `rm -r Q:/no/such "C:\no\such"; GIT.exe push`).Output()

	assert.Regexp(t, `"decision": ?"deny"`, string(printed))
}

func TestProblemsHavePathsOfWindows(t *testing.T) {
	p := newPlace(t)
	file := filepath.Join(p.workspace, "src", "a.c")
	require.NoError(t, os.Mkdir(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte("one\ntwo\n"), 0o600))

	task := p.serve(nil).Run(act(`print "src\a.c:1:2: error: relative"&`)+act(`print "`+file+`:2:1: error: absolute"&exit 1`), P{"cols": 400}).Task

	require.Len(t, task.Problems, 2)
	assert.Equal(t, []string{file, file}, []string{task.Problems[0].Path, task.Problems[1].Path})
}
