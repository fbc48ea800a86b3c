//go:build unix

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestExecuteSuccessIsQuietAndNotAttached(t *testing.T) {
	ed := newEditor(t)
	ed.write("sub/file", "")

	answer := ed.useTool("execute", P{"command": "ls", "workdir": "sub", "model_intent": "listing files", "timeout": longWait})

	assert.Equal(t, "exit_code=0 success=true", answer.shape())
	assert.Equal(t, "file", answer.str("output"))
	assert.Equal(t, "ls", answer.str("command"))
	assert.Contains(t, answer.fields, "wall_duration_ms")
	assert.NotContains(t, answer.fields, "note")
	assert.NotEmpty(t, answer.Row.Duration)
	assert.Equal(t, wire.Row{Label: "Listing files using ls", Duration: answer.Row.Duration}, answer.Row)
	assert.Empty(t, ed.Chips())
	assert.Empty(t, ed.Prepare().Text)
}

func TestExecuteOfAFailingCommandIsAResultNotAnError(t *testing.T) {
	answer := newEditor(t).execute("false")

	assert.False(t, answer.IsError)
	assert.Equal(t, "exit_code=1 success=false", answer.shape())
	assert.Equal(t, wire.Row{Label: "Failed to run false", Failed: true, Badge: "exit 1", Duration: answer.Row.Duration}, answer.Row)
}

func TestExecuteNamesTheSignalThatKilledTheCommand(t *testing.T) {
	answer := newEditor(t).execute("kill -KILL $$")

	assert.Equal(t, "exit_code=137 success=false", answer.shape())
	assert.Equal(t, "It was killed by SIGKILL.", answer.str("note"))
	assert.Equal(t, "Killed (SIGKILL)", answer.Row.Badge)
}

func TestExecuteInTheBackgroundSucceedsAndShowsNoDuration(t *testing.T) {
	ed := newEditor(t)
	var notes []string
	for _, arguments := range []P{
		{"command": "sleep 600", "run_in_background": true},
		{"command": "sleep 600 &"},
		{"command": "sleep 0", "run_in_background": true},
	} {
		answer := ed.useTool("execute", arguments)

		assert.Equal(t, "background_process_id backgrounded=true running=true success=true", answer.shape())
		assert.Equal(t, wire.Row{Label: "Started sleep in the background"}, answer.Row)
		assert.Equal(t, answer.Task.ID, answer.id())
		notes = append(notes, answer.str("note"))
	}
	assert.Regexp(t, "^Once it has finished, its result comes with the next message to you, so do not poll", notes[0])
	assert.Equal(t, []string{"", ""}, notes[1:], "advice is given once")
}

func TestExecuteWhoseWaitRanOutIsNoSuccessAndNotBackgrounded(t *testing.T) {
	ed := newEditor(t)

	answer := ed.useTool("execute", P{"command": "echo early; sleep 600", "timeout": "500ms"})

	assert.False(t, answer.IsError)
	assert.Equal(t, "background_process_id running=true success=false", answer.shape())
	assert.Contains(t, answer.str("note"), "The wait ran out; the command was not stopped.")
	assert.NotEmpty(t, answer.Row.Duration)
	assert.Equal(t, wire.Row{Label: "Still running echo, sleep", Duration: answer.Row.Duration}, answer.Row)
	assert.Equal(t, "working", ed.Chips()[0].Status)
	ed.AwaitOutput(answer.id(), "early") // on a busy machine it comes after the reply
	rest := ed.useTool("process_output", P{"process_id": answer.id(), "wait_timeout": "0s"})
	assert.Equal(t, "early", answer.str("output")+rest.str("output"))
}

func TestExecuteThatCouldNotLaunchIsAnErrorWithoutAnID(t *testing.T) {
	ed := newEditor(t)

	answer := ed.useTool("execute", P{"command": "npm test", "workdir": "missing", "run_in_background": true})

	assert.True(t, answer.IsError)
	assert.Equal(t, "error success=false", answer.shape())
	assert.Contains(t, answer.str("error"), ed.path("missing"))
	assert.Equal(t, wire.Row{Label: "Failed to run npm test", Failed: true}, answer.Row)
	assert.Nil(t, answer.Task)
	assert.Empty(t, ed.Tasks())
}

func TestExecuteWaitThatEndsAtReadinessIsASuccess(t *testing.T) {
	ed := newEditor(t)
	const command = "sleep 0.1; echo listening; sleep 600"

	foreground := ed.useTool("execute", P{"command": command, "ready_pattern": "^listening", "timeout": longWait})
	background := ed.useTool("execute", P{"command": command, "ready_pattern": "^listening", "run_in_background": true})

	assert.Equal(t, "background_process_id running=true success=true", foreground.shape())
	assert.Equal(t, "background_process_id backgrounded=true running=true success=true", background.shape())
	assert.Equal(t, "listening", background.str("output"), "a ready pattern makes a background launch wait")
	assert.Contains(t, foreground.str("note"), "It is ready")
	assert.Equal(t, "ready", background.str("status"))
}

func TestExecuteSaysWhenTheReadyPatternHasNotMatched(t *testing.T) {
	answer := newEditor(t).useTool("execute", P{"command": "sleep 600 &", "ready_pattern": "never", "timeout": "10ms"})

	assert.Contains(t, answer.str("note"), "before a line matched ready_pattern")
}

func TestExecuteInTheBackgroundThatDiesWithinItsWaitGivesTheFailure(t *testing.T) {
	ed := newEditor(t)

	answer := ed.useTool("execute", P{"command": "echo port in use; false", "run_in_background": true, "ready_pattern": "listening", "timeout": longWait})

	assert.Equal(t, "exit_code=1 success=false", answer.shape())
	assert.Equal(t, "Failed to run echo, false", answer.Row.Label)
	assert.Empty(t, ed.Prepare().Text)
}

func TestExecuteWaitThatEndsAtAPromptIsNoSuccess(t *testing.T) {
	answer := newEditor(t).execute(`printf 'Continue? '; read a`)

	assert.Equal(t, "background_process_id running=true success=false waiting_for_input", answer.shape())
	assert.Equal(t, P{"text": "Continue?", "secret": false}, answer.fields["waiting_for_input"])
	assert.Contains(t, answer.str("note"), "Answer with process_input")
}

func TestExecuteWithTruncatedOutputGivesTheIDAndTheCounts(t *testing.T) {
	answer := newEditor(t).execute("seq 20000")

	require.Equal(t, "background_process_id exit_code=0 success=true truncated", answer.shape())
	const printed = 108_893 // by seq, without the last newline
	retained := float64(len(answer.str("output")))
	assert.LessOrEqual(t, retained, 16384.0)
	assert.Equal(t, P{"original_bytes": float64(printed), "retained_bytes": retained, "omitted_bytes": printed - retained, "strategy": "digest"}, answer.fields["truncated"])
	assert.Contains(t, answer.str("note"), "pattern or from_line")
}

func TestExecuteNamesTheProcessThatTookOverLeftovers(t *testing.T) {
	answer := newEditor(t).execute("sleep 600 & echo started")

	assert.Equal(t, "exit_code=0 success=true", answer.shape())
	assert.Contains(t, answer.str("note"), "carry on as process "+answer.Task.LeftoverTaskID+".")
}

func TestExecuteTellsTheModelThatTheUserCancelled(t *testing.T) {
	ed := newEditor(t)
	for _, cancel := range []func(editortest.Call, string){
		func(call editortest.Call, _ string) { call.Cancel() },
		func(_ editortest.Call, id string) { ed.Cancel(id) },
	} {
		call := ed.sendTool("execute", P{"command": "sleep 600", "timeout": longWait})
		tasks := ed.Tasks()
		cancel(call, tasks[len(tasks)-1].ID)
		answer := ed.toolAnswer(call)

		assert.False(t, answer.IsError)
		assert.Equal(t, false, answer.fields["success"])
		assert.NotContains(t, answer.fields, "running")
		assert.Contains(t, answer.str("note"), "The user cancelled it")
		assert.Equal(t, "Cancelled sleep", answer.Row.Label)
		assert.False(t, answer.Row.Failed)
		assert.Empty(t, ed.Prepare().Notices, "the model has heard")
	}
}

func TestToolsTellTheModelThatTheUserChoseTheBackground(t *testing.T) {
	ed := newEditor(t)
	executing := ed.sendTool("execute", P{"command": "sleep 600", "timeout": longWait}, P{"taskId": "slow"})
	reading := ed.sendTool("process_output", P{"process_id": "slow", "wait_timeout": longWait})

	ed.Do("task/background", P{"taskId": "slow"})

	answer := ed.toolAnswer(executing)
	assert.Equal(t, "background_process_id backgrounded=true running=true success=true", answer.shape())
	assert.Contains(t, answer.str("note"), "The user moved it to the background.")
	assert.Contains(t, ed.toolAnswer(reading).str("note"), "The user moved it to the background.")
}

func TestExecuteTitlesItsChat(t *testing.T) {
	ed := newEditor(t)

	ed.useTool("execute", P{"command": "sleep 600 &"}, P{"chatTitle": "Outside agent"})

	assert.Equal(t, "Outside agent", editortest.Result[wire.ChatList](ed.Send("chips/list", nil)).Chats[0].Title)
}
