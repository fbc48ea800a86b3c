//go:build unix

package server_test

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

const askingCommand = `read -p 'Sure? ' answer; echo "got $answer"`

// startAsking returns a task at its prompt, after a yes if it has needs.
func (ed *editor) startAsking(needs ...string) (id string) {
	ed.t.Helper()
	if len(needs) == 0 {
		return ed.execute(askingCommand).id()
	}
	id = ed.answer(ed.ask("execute", P{"command": askingCommand, "needs": needs})).ID
	require.Equal(ed.t, "waiting_for_input", ed.readProcess(id, "").str("status"))
	return id
}

func TestTypingAsksUnlessTheTaskHasOnlyTheDefaultSandbox(t *testing.T) {
	editortest.Slow(t)
	ed, _ := newGuardedEditor(t)
	typing := func(id string) P { return P{"process_id": id, "text": "y\n", "wait_timeout": longWait} }
	assert.Contains(t, ed.useTool("process_input", typing(ed.startAsking())).str("output"), "got y")

	for _, id := range []string{ed.startAsking("network"), ed.startAsking("unsandboxed"), ed.Run(askingCommand).Task.ID} {
		task := ed.ask("process_input", typing(id))

		assert.True(t, task.Approval.Input)
		assert.Equal(t, "y\n", task.Approval.Command)
		assert.Contains(t, task.Prompt.Text, "Sure?", "the person can read what it answers")
		ed.answer(task)
		assert.Contains(t, ed.useTool("process_input", typing(id), P{"resume": true}).str("output"), "got y")
	}
}

func TestRefusedTextIsNotTypedAndTheTaskRunsOn(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	id := ed.StartInBackground("echo before; sleep 600").ID
	ed.AwaitOutput(id, "before")
	call := ed.sendTool("process_input", P{"process_id": id, "text": "y\n", "wait_timeout": "1h"})

	after := ed.answer(ed.awaitQuestion(id), P{"refuse": true})

	answer := ed.toolAnswer(call)
	assert.Equal(t, "running", after.Phase)
	assert.Equal(t, false, answer.fields["success"])
	assert.Equal(t, "before", answer.str("output"))
	assert.Contains(t, answer.str("note"), "the user said no")
}

func TestStoppingAPersonsCommandAsks(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	kill := func(id string) P { return P{"process_id": id, "signal": "kill"} }
	assert.Equal(t, false, ed.useTool("process_signal", kill(ed.executeInBackground("sleep 600"))).fields["running"], "its own")
	theirs := ed.StartInBackground("sleep 600")
	call := ed.sendTool("process_signal", kill(theirs.ID), P{"approvalWaitMs": long})

	question := ed.awaitQuestion(theirs.ID)
	ed.answer(question, P{"refuse": true})

	assert.Equal(t, []string{"kill", "sleep 600"}, []string{question.Approval.Signal, question.Approval.Command})
	assert.Contains(t, ed.toolAnswer(call).str("message"), "the user said no")
	require.NoError(t, syscall.Kill(theirs.PID, 0))

	ed.answer(ed.ask("process_signal", kill(theirs.ID)))
	assert.Equal(t, "cancelled", ed.AwaitFinishedChip(theirs.ID).Status)
}

func TestChipIsTrueUnderTheGuard(t *testing.T) {
	ed, _ := newGuardedEditor(t)

	password := ed.execute(`read -s -p 'Password: ' x`).id()
	server := ed.executeInBackground(actor(t, "listener"))
	failure := ed.executeInBackground("exit 3")

	assert.True(t, ed.AwaitChip(password, func(chip wire.Chip) bool { return chip.Prompt != nil }).Prompt.Secret)
	assert.Contains(t, ed.AwaitChip(server, func(chip wire.Chip) bool { return chip.URL != "" }).URL, "http://127.0.0.1:")
	assert.Equal(t, "exit 3", ed.AwaitFinishedChip(failure).Badge)
}

func TestCancelMeansGoneUnderTheGuard(t *testing.T) {
	editortest.NeedsLinux(t, "a cancel reaches an orphan outside the session")
	ed, _ := newGuardedEditor(t)
	id := ed.executeInBackground(`trap '' TERM HUP INT; ` + actor(t, "daemon") + `; echo pid=$$; echo started; sleep 600`)
	output := ed.AwaitOutput(id, "started").Output

	ed.Cancel(id)

	for _, text := range strings.Fields(output)[:2] {
		pid, err := strconv.Atoi(strings.TrimPrefix(text, "pid="))
		require.NoError(t, err)
		require.Greater(t, pid, 1)
		assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
	}
}

func TestApprovedResultReachesTheModelOnceWithWhatWasBlocked(t *testing.T) {
	ed, s := newGuardedEditor(t)
	task := ed.ask("execute", P{"command": "mkdir asked ~/outside | cat"})
	assert.Empty(t, ed.Prepare().Text)

	ed.answer(task)
	ed.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.Pending })

	assert.Contains(t, ed.Prepare().Text, `needs ["write:`+s.home+`/outside/"]`+"\nblocked write: "+s.home+"/outside")
	ed.Commit(task.ID)
	assert.Empty(t, ed.Prepare().Text)
}

func TestModelReadsWhatAPersonWouldHaveSeenUnderTheGuard(t *testing.T) {
	ed, s := newGuardedEditor(t)
	const secret = "q7Zx9Lm2Vb8Nc4Kd"
	ed.Run("export API_TOKEN=q7Zx9Lm2''Vb8Nc4Kd")

	answer := ed.execute(`printf '10%%\r100%%\n'; echo $API_TOKEN; touch ` + s.home + `/$API_TOKEN 2>/dev/null`)
	waiting := ed.useTool("execute", P{"command": "mkdir asked " + secret, "run_in_background": true})

	assert.Equal(t, "100%\n[redacted]", answer.str("output"))
	assert.Contains(t, answer.fields, "blocked")
	assert.NotContains(t, answer.Text+waiting.Text, secret)
	assert.Contains(t, waiting.Task.Approval.Command, secret, "the person sees exactly what will run")
	for path, text := range ed.stored() {
		assert.NotContains(t, text, secret, path)
	}
}

func TestQuestionIsNeverReplacedAndGoesWithItsPrompt(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	id := ed.Run(`trap 'echo; echo moved on; sleep 600' INT; ` + askingCommand).Task.ID
	task := ed.ask("process_input", P{"process_id": id, "text": "y\n"})

	second := ed.useTool("process_input", P{"process_id": id, "text": "n\n"})
	ed.Do("task/signal", P{"taskId": id, "signal": "interrupt"})

	assert.Contains(t, second.str("error"), "earlier question")
	assert.Contains(t, ed.readProcess(id, "").str("note"), "The text was not sent")
	assert.Equal(t, "running", ed.Tasks()[0].Phase)
	assert.NotNil(t, ed.sendAnswer(task).Refusal())
}

func TestModelIsToldWhatWasNotSentBeforeTheProcessEnded(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	for tool, arguments := range map[string]P{"process_input": {"text": "y\n"}, "process_signal": {"signal": "kill"}} {
		gate, open := ed.gate(tool)
		id := ed.StartInBackground(gate).ID
		arguments["process_id"] = id
		call := ed.sendTool(tool, arguments, P{"approvalWaitMs": long})
		ed.awaitQuestion(id)

		open()

		answer := ed.toolAnswer(call)
		assert.Equal(t, false, answer.fields["success"], tool)
		assert.Contains(t, answer.Text, "was not sent", tool)
	}
}

func TestHeldSignalIsNoSuccessAndItsRefusalIsToldOnce(t *testing.T) {
	ed, _ := newEditorWithoutSandbox(t)
	id := ed.StartInBackground("echo unread; sleep 600").ID
	ed.AwaitOutput(id, "unread")
	call := ed.sendTool("process_signal", P{"process_id": id, "signal": "kill"}, P{"approvalWaitMs": long})
	question := ed.awaitQuestion(id)
	look := P{"process_id": id, "wait_timeout": "0s"}

	assert.Equal(t, false, ed.useTool("process_output", look).fields["success"])
	ed.answer(question, P{"refuse": true})

	assert.Contains(t, ed.toolAnswer(call).Text, "said no")
	assert.NotContains(t, ed.useTool("process_output", look).Text, "said no")
}
