//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

const createProgress = "window/workDoneProgress/create"

type progressStep struct {
	Kind, Title, Message string
	Cancellable          bool
}

type progressParams struct {
	Token string
	Value progressStep
}

// plainEditor is an LSP client that shows progress and knows nothing of chips.
func (s *site) plainEditor() *editor {
	ed := s.connect()
	ed.Initialize(P{"initializationOptions": P{"progress": true}, "capabilities": P{"window": P{"workDoneProgress": true}}})
	return ed
}

func newPlainEditor(t *testing.T) *editor {
	t.Parallel()
	return newSite(t, false).plainEditor()
}

func (ed *editor) lspCommand(name string, arguments ...any) editortest.Call {
	return ed.Send("workspace/executeCommand", P{"command": name, "arguments": arguments})
}

func (ed *editor) lspRunSleeper() wire.Task {
	return editortest.Result[wire.Report](ed.lspCommand("chipd.run", "sleep 60")).Task
}

// answerCreate waits for the request to create the task's progress, and replies with the member.
func (ed *editor) answerCreate(taskID, member string) {
	request := ed.Await(createProgress, func(m editortest.Message) bool {
		var params progressParams
		return m.Method == createProgress && json.Unmarshal(m.Params, &params) == nil && params.Token == "chipd/"+taskID
	})
	ed.WriteFrame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, request.ID, member))
}

func (ed *editor) acceptProgress(taskID string) { ed.answerCreate(taskID, `"result":null`) }

// awaitProgress waits for a step with the message, and returns the task's steps so far.
func (ed *editor) awaitProgress(taskID, message string) []progressStep {
	editortest.AwaitNotification(ed.Editor, "$/progress", func(p progressParams) bool {
		return p.Token == "chipd/"+taskID && p.Value.Message == message
	})
	return ed.progressOf(taskID)
}

// progressOf makes a round trip first, so that it misses nothing that was due.
func (ed *editor) progressOf(taskID string) (steps []progressStep) {
	ed.Chips()
	for _, p := range editortest.Notifications[progressParams](ed.Editor, "$/progress") {
		if p.Token == "chipd/"+taskID {
			steps = append(steps, p.Value)
		}
	}
	return steps
}

func TestProgressFollowsAChipFromBeginToEnd(t *testing.T) {
	ed := newPlainEditor(t)
	first, openFirst := ed.gate("first")
	second, openSecond := ed.gate("second")
	task := ed.StartInBackground(first+"; echo halfway; "+second+"; exit 3", P{"intent": "building"})

	ed.acceptProgress(task.ID)
	ed.awaitProgress(task.ID, "Running")
	openFirst()
	ed.awaitProgress(task.ID, "Running: halfway")
	openSecond()

	assert.Equal(t, []progressStep{
		{Kind: "begin", Title: "Building", Message: "Running", Cancellable: true},
		{Kind: "report", Message: "Running: halfway", Cancellable: true},
		{Kind: "end", Message: "Exited with code 3"},
	}, ed.awaitProgress(task.ID, "Exited with code 3"))
}

func TestProgressWaitsUntilTheClientHasCreatedIt(t *testing.T) {
	ed := newPlainEditor(t)
	task := ed.lspRunSleeper()
	ed.Cancel(task.ID)
	assert.Empty(t, ed.progressOf(task.ID))

	ed.acceptProgress(task.ID)

	assert.Equal(t, []progressStep{
		{Kind: "begin", Title: "sleep 60", Message: "Cancelled", Cancellable: true},
		{Kind: "end", Message: "Cancelled"},
	}, ed.awaitProgress(task.ID, "Cancelled"))
}

func TestRefusedProgressIsNeverSent(t *testing.T) {
	ed := newPlainEditor(t)
	task := ed.lspRunSleeper()

	ed.answerCreate(task.ID, `"error":{"code":-32601,"message":"no"}`)
	ed.Cancel(task.ID)

	assert.Empty(t, ed.progressOf(task.ID))
	assert.Len(t, editortest.Notifications[P](ed.Editor, createProgress), 1)
}

func TestRunCommandShowsProgressThoughItEndsWhileTheClientIsBusy(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	ed, observer := s.plainEditor(), s.editor()
	big := ed.Run("seq 20000", P{"maxBytes": 1 << 20}).Task
	resume := ed.StopReading()
	ed.Send("task/list", P{})
	for range 2 {
		ed.Send("task/output", P{"taskId": big.ID, "maxBytes": 1 << 20}) // more than the pipe holds
	}

	call := ed.lspCommand("chipd.run", "exit 4")
	editortest.AwaitNotification(observer.Editor, "chips/didChange", func(chat wire.Chat) bool {
		return chat.ChatID == "default" && chat.Chips[0].Status == "failed"
	})
	resume()

	task := editortest.Result[wire.Report](call).Task
	ed.acceptProgress(task.ID)
	assert.Len(t, ed.awaitProgress(task.ID, "Exited with code 4"), 2)
}

func TestCancellingProgressEndsItsTask(t *testing.T) {
	ed := newPlainEditor(t)
	task := ed.lspRunSleeper()
	ed.acceptProgress(task.ID)

	for _, foreign := range []any{task.ID, 7, "chipd/unknown"} {
		ed.Notify("window/workDoneProgress/cancel", P{"token": foreign})
	}
	assert.Equal(t, "running", ed.Output(task.ID).Task.Phase)
	ed.Notify("window/workDoneProgress/cancel", P{"token": "chipd/" + task.ID})

	ed.awaitProgress(task.ID, "Cancelled")
	assert.False(t, editortest.Alive(task.PID))
}

func TestProgressEndsWhenItsChatIsClosed(t *testing.T) {
	ed := newPlainEditor(t)
	task := ed.StartInBackground("sleep 60")
	ed.acceptProgress(task.ID)
	ed.awaitProgress(task.ID, "Running")

	ed.Do("chat/close", P{"chatId": ed.Chat})

	steps := ed.progressOf(task.ID)
	assert.Equal(t, "end", steps[len(steps)-1].Kind)
}

func TestLateClientGetsProgressForWorkingChipsOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t, true)
	first := s.editor()
	first.Finish("true")
	task := first.StartInBackground("sleep 60")

	ed := s.plainEditor()
	ed.acceptProgress(task.ID)

	assert.Equal(t, "sleep 60", ed.awaitProgress(task.ID, "Running")[0].Title)
	assert.Len(t, editortest.Notifications[P](ed.Editor, createProgress), 1)
	assert.Empty(t, editortest.Notifications[P](first.Editor, createProgress))
}

func TestLSPCommandsRunCancelAndDismissWithoutProgressSupport(t *testing.T) {
	ed := newEditor(t, P{"progress": true})
	ed.Chat = "default"

	task := ed.lspRunSleeper()
	assert.True(t, task.Backgrounded)
	assert.Len(t, ed.Chips(), 1)
	assert.EqualValues(t, wire.CodeWrongState, ed.lspCommand("chipd.dismiss", task.ID).Refusal().Code)
	assert.Equal(t, "cancelled", editortest.Result[wire.Task](ed.lspCommand("chipd.cancel", task.ID)).Status)
	editortest.Result[any](ed.lspCommand("chipd.dismiss", task.ID))

	assert.Empty(t, ed.Chips())
	assert.Empty(t, editortest.Notifications[P](ed.Editor, createProgress))
}

func TestLSPCommandsNeedTheProgressOption(t *testing.T) {
	ed := newEditor(t)

	assert.Equal(t, jsonrpc2.MethodNotFound, ed.lspCommand("chipd.run", "true").Refusal().Code)
}

func TestBadLSPCommandIsRefusedWithItsCause(t *testing.T) {
	ed := newPlainEditor(t)
	for cause, call := range map[string]editortest.Call{
		"chipd.walk":   ed.lspCommand("chipd.walk", "true"),
		"arguments":    ed.lspCommand("chipd.run"),
		"one string":   ed.lspCommand("chipd.run", "echo", "hi"),
		"arguments[0]": ed.lspCommand("chipd.run", 7),
		"blank":        ed.lspCommand("chipd.run", " "),
	} {
		assert.Equal(t, jsonrpc2.InvalidParams, call.Refusal().Code)
		assert.Contains(t, call.Refusal().Message, cause)
	}
	assert.EqualValues(t, wire.CodeNoSuchTask, ed.lspCommand("chipd.cancel", "unknown").Refusal().Code)
}
