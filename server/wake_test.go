//go:build unix

package server_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

var takesWakes, wakesChat = P{"wake": true}, P{"delivery": "wake"}

// wokenFor returns the tasks of all wakes so far. A request goes first, since
// the server writes what is due before any reply.
func (ed *editor) wokenFor() (ids []string) {
	ed.t.Helper()
	ed.Tasks()
	for _, wake := range editortest.Notifications[wire.ChatTasks](ed.Editor, "chat/wake") {
		assert.Equal(ed.t, ed.Chat, wake.ChatID)
		ids = append(ids, wake.TaskIDs...)
	}
	return ids
}

func (ed *editor) awaitWakeFor(id string) {
	ed.t.Helper()
	editortest.AwaitNotification(ed.Editor, "chat/wake", func(wake wire.ChatTasks) bool { return slices.Contains(wake.TaskIDs, id) })
}

func TestWakeOnExitWakesOnceWithTheResultReadyToAttach(t *testing.T) {
	ed := newEditor(t, takesWakes)

	answer := ed.useTool("execute", P{"command": "echo built", "run_in_background": true, "wake_on_exit": true})
	ed.awaitWakeFor(answer.id())

	assert.Contains(t, answer.str("note"), "You will be woken")
	assert.Equal(t, "built", ed.Prepare().Attachments[0].Output)
	ed.Finish("true") // another change of the chat, while the result is still pending
	assert.Equal(t, []string{answer.id()}, ed.wokenFor())
}

func TestWakeOnExitIsOfferedOnlyToAClientThatOptedIn(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)

	with, without := site.editor(takesWakes).listTools()[0], site.editor().listTools()[0]

	assert.Contains(t, toolSchema(t, with).Properties, "wake_on_exit")
	assert.Contains(t, with.Description, "wake_on_exit")
	assert.NotContains(t, string(without.InputSchema)+without.Description, "wake_on_exit")
}

func TestWakeActsAsAttachWithoutTheOption(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	direct := ed.StartInBackground(gate, wakesChat).ID
	asked := ed.useTool("execute", P{"command": gate, "run_in_background": true, "wake_on_exit": true})
	checked := ed.useTool("process_output", P{"process_id": direct, "wait_timeout": 0})

	open()
	ed.AwaitFinishedChip(direct)
	ed.AwaitFinishedChip(asked.id())

	assert.NotContains(t, asked.str("note")+checked.str("note"), "woken")
	assert.Empty(t, ed.wokenFor())
	assert.Len(t, ed.Prepare().Attachments, 2)
}

func TestWakeIsOnlyForAPendingResultThatAskedForIt(t *testing.T) {
	ed := newEditor(t, takesWakes)

	ed.Finish("true")
	ed.Finish("true", P{"delivery": "silent"})
	ed.Cancel(ed.StartInBackground("sleep 600", wakesChat).ID)
	failed := ed.Finish("false", wakesChat)

	assert.Equal(t, []string{failed.TaskID}, ed.wokenFor())
}

func TestWakeIsNotSentForAResultThatAReplyCarries(t *testing.T) {
	ed := newEditor(t, takesWakes)
	gate, open := ed.gate("go")
	ed.useTool("execute", P{"command": "true", "wake_on_exit": true, "timeout": longWait})
	id := ed.StartInBackground(gate, wakesChat).ID
	reading := ed.sendTool("process_output", P{"process_id": id, "wait_timeout": longWait})
	ed.Tasks() // the reading has begun

	open()

	assert.Equal(t, "exit_code=0 success=true", ed.toolAnswer(reading).shape())
	assert.Empty(t, ed.wokenFor())
}

// stallReplies fills the pipe to the editor, so that later replies stay owed.
func (ed *editor) stallReplies() (resume func()) {
	big := ed.Run("seq 50000").Task.ID
	resume = ed.StopReading()
	for range 3 {
		ed.Send("task/output", P{"taskId": big, "maxBytes": 1 << 20})
	}
	return resume
}

func TestWakeWaitsWhileAReplyIsOwedAndComesIfThatIsLost(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	starter, other := site.editor(), site.editor(takesWakes)
	gate, open := site.gate("go")
	starter.SendStart(gate, wakesChat, P{"taskId": "owed", "background": true})
	starter.stallReplies()
	starter.SendStart("true &", P{"taskId": "stalled"})
	other.AwaitFinishedChip("stalled") // so the requests before it have had their effect

	open()

	assert.False(t, other.AwaitFinishedChip("owed").Pending)
	assert.Empty(t, other.wokenFor())
	starter.hangUp()
	other.awaitWakeFor("owed")
}

func TestWakeNeverPrecedesTheReplyThatNamesItsTask(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	ed, onlooker := site.editor(takesWakes), site.editor()
	resume := ed.stallReplies()
	call := ed.sendTool("execute", P{"command": "true &", "wake_on_exit": true}, P{"taskId": "quick"})
	onlooker.AwaitFinishedChip("quick")

	resume()

	ed.awaitWakeFor("quick")
	assert.Less(t, call.Index(), slices.IndexFunc(ed.Messages(), func(m editortest.Message) bool { return m.Method == "chat/wake" }))
}

func TestWakeGoesToTheTasksOwnClient(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	editors := []*editor{site.editor(takesWakes), site.editor(takesWakes), site.editor(takesWakes)}
	var ids []string

	for _, ed := range editors {
		ids = append(ids, ed.Finish("true", wakesChat).TaskID)
	}

	for i, ed := range editors {
		assert.Equal(t, ids[i:i+1], ed.wokenFor())
	}
}

func TestWakeGoesToOneOtherClientIfItsOwnCannotTakeIt(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	deaf, gone, first, second := site.editor(), site.editor(takesWakes), site.editor(takesWakes), site.editor(takesWakes)
	gate, open := site.gate("go")
	ids := []string{deaf.StartInBackground(gate, wakesChat).ID, gone.StartInBackground(gate, wakesChat).ID}
	gone.hangUp()

	open()
	deaf.AwaitFinishedChip(ids[0])
	deaf.AwaitFinishedChip(ids[1])

	assert.ElementsMatch(t, ids, append(first.wokenFor(), second.wokenFor()...))
	assert.Empty(t, deaf.wokenFor())
}

func TestWakeWaitsForAClientAndIsNotRepeatedAfterARestart(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	id := site.editor().Finish("true", wakesChat).TaskID

	site.editor(takesWakes).awaitWakeFor(id)
	site.close()

	restarted := site.neighbour().editor(takesWakes)
	require.True(t, restarted.Chips()[0].Pending)
	assert.Empty(t, restarted.wokenFor())
}
