//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/wire"
)

func TestProcessOutputOfALiveProcessSaysRunningAndHasNoExitCode(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("sleep 600")

	snapshot := ed.useTool("process_output", P{"process_id": id, "wait_timeout": "0s"})
	waited := ed.useTool("process_output", P{"process_id": id, "wait_timeout": "10ms", "model_intent": "waiting for the build"})

	assert.Equal(t, "background_process_id running=true success=true", snapshot.shape())
	assert.Equal(t, snapshot.shape(), waited.shape())
	assert.Equal(t, wire.Row{Label: "Checked sleep 600"}, snapshot.Row)
	assert.Equal(t, wire.Row{Label: "Waiting for the build"}, waited.Row)
}

func TestProcessOutputGivesOnlyWhatTheModelHasNotRead(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	started := ed.useTool("execute", P{"command": "echo one; " + gate + "; echo two; exit 3", "ready_pattern": "one", "timeout": longWait})
	require.Equal(t, "one", started.str("output"))

	open()
	rest := ed.useTool("process_output", P{"process_id": started.id()})
	again := ed.readProcess(started.id(), "")

	assert.Equal(t, "two", rest.str("output"))
	assert.Equal(t, "exit_code=3 success=false", rest.shape())
	assert.Equal(t, "exit 3", rest.Row.Badge)
	assert.Equal(t, "one\ntwo", again.str("output"))
	assert.Equal(t, "Nothing was unread, so this is its end again; from_line gives earlier lines.", again.str("note"))
}

func TestProcessOutputConsumesAFinishedResult(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("echo done")
	ed.AwaitChip(id, func(chip wire.Chip) bool { return chip.Pending })

	answer := ed.readProcess(id, "")

	assert.Equal(t, "done", answer.str("output"))
	assert.Equal(t, wire.Row{Label: "Checked echo done"}, answer.Row)
	assert.False(t, ed.Chips()[0].Pending)
	prepared := ed.Prepare()
	assert.Empty(t, prepared.Text)
	assert.Equal(t, []string{id}, prepared.TaskIDs, "the next prompt clears the chip")
}

func TestOutputThatTheModelReadThroughToolsIsNotAttachedAgain(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.executeInBackground("echo early; " + gate + "; echo late")
	require.Equal(t, "early", ed.readProcess(id, "early").str("output"))

	open()
	ed.AwaitFinishedChip(id)

	attachments := ed.Prepare().Attachments
	require.Len(t, attachments, 1)
	assert.Equal(t, "late", attachments[0].Output)
	assert.Contains(t, attachments[0].Text, "only what you have not read yet")
}

func TestProcessOutputGivesTheEndOfAnAttachedResultAgainAndSaysSo(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("seq 100")
	ed.AwaitFinishedChip(id)
	ed.Commit(ed.Prepare().TaskIDs...)

	answer := ed.readProcess(id, "")

	assert.Regexp(t, `(?s)^61\n.*\n100$`, answer.str("output"))
	assert.Contains(t, answer.str("note"), "its end again")
	assert.Equal(t, "exit_code=0 success=true", answer.shape())
}

func TestPersonsLookTakesNothingFromTheModel(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("echo result")
	ed.AwaitFinishedChip(id)

	require.Equal(t, "result", ed.Output(id).Output)
	ed.Do("task/read", P{"taskId": id})
	ed.Do("task/watch", P{"taskId": id})

	assert.Equal(t, "result", ed.Prepare().Attachments[0].Output)
	assert.Equal(t, "result", ed.readProcess(id, "").str("output"))
	assert.Equal(t, "result", ed.Output(id).Output, "nor the model's from the person")
}

func TestCancelledProcessOutputReadsNothingAndStopsNothing(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.executeInBackground("echo kept; " + gate)
	call := ed.sendTool("process_output", P{"process_id": id, "wait_timeout": longWait})

	call.Cancel()

	assert.Equal(t, protocol.CodeRequestCancelled, call.Refusal().Code)
	open()
	assert.Equal(t, "completed", ed.AwaitFinishedChip(id).Status)
	assert.Equal(t, "kept", ed.Prepare().Attachments[0].Output)
}

func TestProcessOutputTellsOfTheUsersCancelInPlaceOfANotice(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("sleep 600")
	ed.Cancel(id)
	require.Len(t, ed.Prepare().Notices, 1)

	answer := ed.readProcess(id, "")

	assert.Contains(t, answer.str("note"), "The user cancelled it")
	assert.Empty(t, ed.Prepare().Notices)
}

func TestProcessOutputLooksIntoTheLogWithoutConsuming(t *testing.T) {
	ed := newEditor(t)
	id := ed.executeInBackground("seq 1001 1500")
	ed.AwaitFinishedChip(id)
	for _, c := range []struct {
		arguments  P
		lines      int
		last, note string
	}{
		{P{"pattern": "^1234$"}, 1, "234: 1234", "^Lines in the log: 500.$"},
		{P{"from_line": 499}, 2, "500: 1500", "^Lines in the log: 500.$"},
		{P{"from_line": 1}, 200, "200: 1200", "go on with from_line 201"},
		{P{"pattern": "[02468]$"}, 200, "400: 1400", "the same pattern and from_line 402"},
		{P{"pattern": "00$", "from_line": 350}, 2, "500: 1500", "^Lines in the log: 500.$"},
		{P{"pattern": "absent"}, 1, "", "No line that was searched matches"},
	} {
		c.arguments["process_id"] = id
		answer := ed.useTool("process_output", c.arguments)

		lines := strings.Split(answer.str("output"), "\n")
		assert.Len(t, lines, c.lines)
		assert.Equal(t, c.last, lines[len(lines)-1])
		assert.Regexp(t, c.note, answer.str("note"))
	}
	assert.True(t, strings.HasPrefix(ed.Prepare().Attachments[0].Output, "1001\n1002\n"))
}

func TestProcessOutputPagesLongLinesWithinItsBudget(t *testing.T) {
	ed := newEditor(t)
	id := ed.execute(`for i in 1 2 3 4 5; do printf 'start%020000dend\n' 0; done`).id()

	answer := ed.useTool("process_output", P{"process_id": id, "from_line": 1})

	assert.LessOrEqual(t, len(answer.str("output")), 16384)
	assert.Regexp(t, `^1: start0+\[\.\.\. \d+ bytes omitted \.\.\.\]0+end\n2: `, answer.str("output"))
	assert.Contains(t, answer.str("note"), "from_line 5")
}

func TestProcessListGivesAllThatRunThenTheTenThatFinishedLast(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	startedFirst := ed.executeInBackground(gate)
	for code := range 11 {
		ed.execute(fmt.Sprint("exit ", code))
	}
	running := ed.useTool("execute", P{"command": "sleep 600", "timeout": 0}).Task
	open()
	ed.AwaitFinishedChip(startedFirst)

	answer := ed.useTool("process_list", nil)

	var list struct{ Processes []P }
	require.NoError(t, json.Unmarshal(answer.Data, &list))
	require.Len(t, list.Processes, 11)
	assert.Equal(t, P{
		"id": running.ID, "command": "sleep 600", "workdir": ed.workspace, "background": false, "running": true,
		"started_at_unix": float64(running.StartedAt.Unix()),
	}, list.Processes[0])
	assert.Subset(t, list.Processes[1], P{"id": startedFirst, "background": true, "running": false, "exit_code": 0.0})
	assert.Contains(t, list.Processes[1], "exited_at_unix")
	assert.Subset(t, list.Processes[10], P{"command": "exit 2", "exit_code": 2.0})
	assert.Equal(t, wire.Row{Label: "Listed processes"}, answer.Row)
	assert.Len(t, ed.Prepare().Attachments, 1, "a list delivers nothing")
}

func TestCallsThatOverlapGiveEachLineOnce(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.executeInBackground(gate + "; echo once")
	wait := P{"process_id": id, "wait_timeout": longWait}
	first, second := ed.sendTool("process_output", wait), ed.sendTool("process_output", wait)
	ed.Tasks()

	open()

	assert.Equal(t, "once", ed.toolAnswer(first).str("output")+ed.toolAnswer(second).str("output"))
}
