package editortest

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

// Long is a wait, in milliseconds, that only a failing test uses up.
const Long = 55_000

func merge(params P, more []P) P {
	for _, extra := range more {
		maps.Copy(params, extra)
	}
	return params
}

// Initialize opens the connection, with more params if given.
func (e *Editor) Initialize(more ...P) *Editor {
	e.t.Helper()
	e.Do("initialize", merge(P{"capabilities": P{}}, more))
	e.Notify("initialized", P{})
	return e
}

// SendStart sends a task/start that waits long.
func (e *Editor) SendStart(command string, more ...P) Call {
	return e.Send("task/start", merge(P{"chatId": e.Chat, "command": command, "waitMs": Long}, more))
}

// Run runs a command in the foreground until it finishes, is ready or asks.
func (e *Editor) Run(command string, more ...P) wire.Report {
	e.t.Helper()
	return Result[wire.Report](e.SendStart(command, more...))
}

// StartInBackground returns the task as launched.
func (e *Editor) StartInBackground(command string, more ...P) wire.Task {
	e.t.Helper()
	return e.Run(command, merge(P{"background": true, "waitMs": nil}, more)).Task
}

// Output calls task/output.
func (e *Editor) Output(taskID string, more ...P) wire.Report {
	e.t.Helper()
	return Result[wire.Report](e.Send("task/output", merge(P{"taskId": taskID}, more)))
}

// AwaitOutput waits for a line that matches, or for the task to finish or ask.
func (e *Editor) AwaitOutput(taskID, pattern string) wire.Report {
	e.t.Helper()
	report := e.Output(taskID, P{"until": pattern, "waitMs": Long})
	require.Regexp(e.t, "(?m)"+pattern, report.Output)
	return report
}

// Cancel returns the task once its processes are gone.
func (e *Editor) Cancel(taskID string) wire.Task {
	e.t.Helper()
	return Result[wire.Task](e.Send("task/cancel", P{"taskId": taskID}))
}

// Tasks lists the chat's tasks.
func (e *Editor) Tasks() []wire.Task {
	e.t.Helper()
	return Result[wire.TaskList](e.Send("task/list", P{"chatId": e.Chat})).Tasks
}

// Chips lists the chat's chips.
func (e *Editor) Chips() []wire.Chip {
	e.t.Helper()
	return Result[wire.ChatList](e.Send("chips/list", P{"chatId": e.Chat})).Chats[0].Chips
}

// AwaitChip returns the first pushed chip of the task, past or future, that matches.
func (e *Editor) AwaitChip(taskID string, matches func(wire.Chip) bool) (match wire.Chip) {
	e.t.Helper()
	AwaitNotification(e, "chips/didChange", func(chat wire.Chat) bool {
		return slices.ContainsFunc(chat.Chips, func(chip wire.Chip) bool {
			match = chip
			return chip.TaskID == taskID && matches(chip)
		})
	})
	return match
}

// AwaitFinishedChip returns the task's first chip that is not working.
func (e *Editor) AwaitFinishedChip(taskID string) wire.Chip {
	e.t.Helper()
	return e.AwaitChip(taskID, func(chip wire.Chip) bool { return chip.Status != "working" })
}

// Finish runs a command in the background until its chip has finished.
func (e *Editor) Finish(command string, more ...P) wire.Chip {
	e.t.Helper()
	return e.AwaitFinishedChip(e.StartInBackground(command, more...).ID)
}

// Prepare calls attachments/prepare.
func (e *Editor) Prepare(more ...P) wire.Prepared {
	e.t.Helper()
	return Result[wire.Prepared](e.Send("attachments/prepare", merge(P{"chatId": e.Chat}, more)))
}

// Commit calls attachments/commit.
func (e *Editor) Commit(taskIDs ...string) {
	e.t.Helper()
	e.Do("attachments/commit", P{"chatId": e.Chat, "taskIds": append([]string{}, taskIDs...)})
}
