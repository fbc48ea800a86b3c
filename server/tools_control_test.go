//go:build unix

package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func (ed *editor) signalProcess(id, signal string) toolAnswer {
	ed.t.Helper()
	return ed.useTool("process_signal", P{"process_id": id, "signal": signal})
}

func TestProcessSignalWaitsAndSaysThatTheProcessEnded(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": long})
	for signal, badge := range map[string]string{"interrupt": "Interrupted (SIGINT)", "terminate": "Terminated (SIGTERM)", "kill": "Killed (SIGKILL)"} {
		id := ed.executeInBackground("echo up; exec sleep 600")
		ed.AwaitOutput(id, "up")

		answer := ed.signalProcess(id, signal)

		assert.Equal(t, "message running=false success=true", answer.shape())
		assert.Equal(t, wire.Row{Label: "Signalled echo up; exec sleep 600", Badge: badge}, answer.Row)
		assert.False(t, editortest.Alive(answer.Task.PID))
		assert.Empty(t, ed.Prepare().Notices, "the model has heard")
		rest := ed.readProcess(id, "")
		assert.Contains(t, rest.str("output"), "up")
		assert.NotContains(t, rest.str("note"), "user")
	}
}

func TestProcessSignalThatWasSentIsNotAnExit(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 50})
	id := ed.executeInBackground("trap '' TERM; echo up; sleep 600")
	ed.AwaitOutput(id, "up")

	answer := ed.signalProcess(id, "terminate")

	assert.Equal(t, "message running=true success=true", answer.shape())
	assert.Contains(t, answer.str("message"), "send kill")
	assert.Empty(t, answer.Row.Badge)
	assert.Equal(t, "working", answer.Task.Status)
}

func TestModelsOwnSignalIsNotPutDownToTheUser(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 50})
	gate, open := ed.gate("go")
	id := ed.executeInBackground("trap 'trap - TERM; " + gate + "; kill -TERM $$' TERM; echo up; while :; do sleep 0.05; done")
	ed.AwaitOutput(id, "up")
	require.Equal(t, true, ed.signalProcess(id, "terminate").fields["running"])

	open()
	answer := ed.readProcess(id, "")

	assert.Equal(t, "cancelled", answer.Task.Status)
	assert.Equal(t, "It ended after your signal.", answer.str("note"))
}

func TestSignalAndInputToolsAreRefusedForAnEndedProcess(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("exit 4")
	ed.AwaitFinishedChip(id)
	before := ed.Send("chips/list", nil).Reply().Result

	for _, answer := range []toolAnswer{ed.signalProcess(id, "kill"), ed.useTool("process_input", P{"process_id": id, "text": "y\n"})} {
		assert.True(t, answer.IsError)
		assert.Contains(t, answer.str("error"), "has ended already: it exited with code 4")
	}
	assert.JSONEq(t, string(before), string(ed.Send("chips/list", nil).Reply().Result), "a refusal changes nothing")
}

func TestProcessInputAnswersAQuestionAndGivesWhatFollows(t *testing.T) {
	ed := newEditor(t)
	id := ed.execute(`echo before; printf 'Name? '; read a; echo "hello $a"`).id()

	sent := time.Now()
	answer := ed.useTool("process_input", P{"process_id": id, "text": "Ada\n"})

	assert.Equal(t, wire.Row{Label: `Typed into echo before; printf 'Name? '; read a; echo "hello $a"`}, answer.Row)
	output := answer.str("output")
	if answer.Task.Status == "working" {
		require.Greater(t, time.Since(sent), time.Second, "only a stalled machine outlasts the wait")
		answer = ed.readProcess(id, "")
		output = strings.TrimSpace(output + "\n" + answer.str("output"))
	}
	assert.Equal(t, "exit_code=0 success=true", answer.shape())
	assert.Equal(t, "Name? Ada\nhello Ada", output)
	assert.Empty(t, ed.Prepare().Text)
}

func TestProcessInputSendsEndOfFile(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("wc -c")

	ed.useTool("process_input", P{"process_id": id, "text": "abc", "eof": true})

	assert.Regexp(t, `^abc *3$`, ed.Output(id, P{"waitMs": long}).Output)
}

func TestProcessInputSaysWhenEnterWasNotPressed(t *testing.T) {
	ed := newEditor(t)
	id := ed.execute(`printf 'Sure? '; read a`).id()

	answer := ed.useTool("process_input", P{"process_id": id, "text": "y"})

	assert.Equal(t, true, answer.fields["running"])
	assert.Contains(t, answer.str("note"), "Enter was not pressed")
}

func TestProcessInputIsRefusedAtASecretPrompt(t *testing.T) {
	ed := newEditor(t)
	asked := ed.execute(`stty -echo; printf 'Password: '; read a; echo; echo "length ${#a}"`)
	require.Equal(t, P{"text": "Password:", "secret": true}, asked.fields["waiting_for_input"])
	assert.Contains(t, asked.str("note"), "the user must type")

	refused := ed.useTool("process_input", P{"process_id": asked.id(), "text": "guess\n"})

	assert.True(t, refused.IsError)
	assert.Contains(t, refused.str("error"), "only the user may type")
	ed.Do("task/input", P{"taskId": asked.id(), "text": "the user's\n", "promptId": asked.Task.Prompt.ID})
	assert.Equal(t, "length 10", ed.readProcess(asked.id(), "").str("output"))
}

func TestProcessInputPressesEnterAsAKeyboardDoes(t *testing.T) {
	ed := newEditor(t)
	id := ed.execute(`stty raw -echo; printf 'Pick: '; head -c 1 | od -An -c`).id()

	ed.useTool("process_input", P{"process_id": id, "text": "\n"})

	assert.Contains(t, ed.Output(id, P{"waitMs": long}).Output, `\r`)
}
