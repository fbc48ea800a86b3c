//go:build unix

package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

var leased = P{"lease": true}

func (ed *editor) commitReply(answer toolAnswer) {
	ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": answer.LeaseID, "taskIds": answer.TaskIDs})
}

func (ed *editor) releaseReply(answer toolAnswer) {
	ed.Do("attachments/release", P{"leaseId": answer.LeaseID})
}

func TestLeasedReplyDeliversOnlyOnceItIsCommitted(t *testing.T) {
	for name, ending := range map[string]struct {
		end     func(*editor, toolAnswer)
		pending int
	}{
		"commit":                    {(*editor).commitReply, 0},
		"release":                   {(*editor).releaseReply, 1},
		"the end of the connection": {func(ed *editor, _ toolAnswer) { ed.hangUp() }, 1},
		"a commit after a release":  {func(ed *editor, a toolAnswer) { ed.releaseReply(a); ed.commitReply(a) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			calling, other := twoWindows(t)
			calling.Finish("echo other-$((6 * 7))")
			answer := calling.useTool("execute", P{"command": "echo own-$((6 * 7))"}, P{"attach": true})
			require.Contains(t, answer.Attached, "other-42")
			require.Empty(t, other.Prepare().TaskIDs)

			ending.end(calling, answer)

			text := other.Prepare().Text
			assert.Equal(t, ending.pending, strings.Count(text, "own-42"))
			assert.Equal(t, ending.pending, strings.Count(text, "other-42"))
			assert.Len(t, other.Chips(), 2*ending.pending)
		})
	}
}

func TestDroppedStartOfAWorkingTaskIsToldOnce(t *testing.T) {
	ed := newEditor(t)
	started := ed.useTool("execute", P{"command": "echo early-$((6 * 7)); sleep 600", "ready_pattern": "early"}, leased)

	ed.releaseReply(started)

	next := ed.useTool("process_list", nil, P{"attach": true})
	assert.Regexp(t, "(?s)`"+started.id()+"` is still running.*do not start it again.*early-42", next.Attached)
	ed.commitReply(next)
	assert.Empty(t, ed.useTool("process_list", nil, P{"attach": true}).Attached)
}

func TestLinesOfADroppedReplyComeAgainThoughALaterOneArrived(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.executeInBackground("echo one; " + gate + "; echo two; sleep 600")
	dropped := ed.useTool("process_output", P{"process_id": id, "until": "one", "wait_timeout": longWait}, leased)
	open()
	require.Equal(t, "two", ed.readProcess(id, "two").str("output"))

	ed.releaseReply(dropped)

	assert.Contains(t, ed.useTool("process_output", P{"process_id": id, "wait_timeout": 0}).str("output"), "one")
}

func TestEveryReplyFitsItsClientWithAllThatRidesAlong(t *testing.T) {
	ed := newEditor(t, P{"carryOver": true})
	for _, maxBytes := range []int{1024, 2500, 9000} {
		ed.Chat = fmt.Sprint(maxBytes)
		deep := strings.Repeat(strings.Repeat("d", 200)+"/", 5)
		ed.write(deep+"file", "")
		ed.Finish("seq 5000; echo end-$((6 * 7)); false")
		for range 20 {
			ed.Cancel(ed.StartInBackground("sleep 600").ID)
		}
		var attached string
		use := func(tool string, arguments P) toolAnswer {
			answer := ed.useTool(tool, arguments, P{"attach": true, "maxBytes": maxBytes})
			ed.commitReply(answer)
			attached += answer.Attached
			assert.LessOrEqual(t, len(answer.Text)+len(answer.Attached), maxBytes, tool)
			return answer
		}

		flood := use("execute", P{"command": "cd " + deep + "; seq 9000", "max_bytes": 100_000})
		use("process_output", P{"process_id": flood.id(), "from_line": 1})
		use("process_output", P{"process_id": flood.id()})
		for range 10 {
			use("process_list", nil)
		}

		assert.True(t, strings.HasSuffix(flood.Text, "\n9000\n"))
		assert.Equal(t, 1, strings.Count(attached, "end-42"))
		assert.Equal(t, 20, strings.Count(attached, "no result will come"))
	}
}

func TestBudgetOfAPrepareCoversItsNotices(t *testing.T) {
	ed := newEditor(t)
	ed.Finish("seq 5000")
	for range 40 {
		ed.Cancel(ed.StartInBackground("sleep 600").ID)
	}
	notices := 0

	for len(ed.Chips()) > 0 {
		prepared := ed.Prepare(P{"maxBytes": 2048})
		require.NotEmpty(t, prepared.TaskIDs)
		assert.LessOrEqual(t, len(prepared.Message()), 2048)
		notices += len(prepared.Notices)
		ed.Commit(prepared.TaskIDs...)
	}

	assert.Equal(t, 40, notices)
}

func TestNoWaitOutlastsTheClients(t *testing.T) {
	ed, brief := newEditor(t), P{"maxWaitMs": 50}

	id := ed.useTool("execute", P{"command": "sleep 600", "timeout": "1h"}, brief).id()

	for tool, arguments := range map[string]P{
		"process_output": {"process_id": id, "wait_timeout": "1h"},
		"process_input":  {"process_id": id, "text": "\n", "wait_timeout": "1h"},
	} {
		assert.Equal(t, true, ed.useTool(tool, arguments, brief).fields["running"], tool)
	}
}

func TestForegroundCommandIsWaitedForBeyondTenSeconds(t *testing.T) {
	editortest.Slow(t)

	answer := newEditor(t).useTool("execute", P{"command": "sleep 11; echo built"})

	assert.Regexp(t, `^exit 0, \d+s\n\nbuilt\n$`, answer.Text)
}
