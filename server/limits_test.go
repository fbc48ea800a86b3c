//go:build unix

package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestCommandOverTheLimitIsRefused(t *testing.T) {
	ed := newEditor(t)

	assert.EqualValues(t, wire.CodeLimit, ed.SendStart(": "+strings.Repeat("x", 1<<20)).Refusal().Code)
}

func TestWorkingTasksAreLimited(t *testing.T) {
	editortest.Heavy(t)
	ed := newEditor(t, P{"shell": "sh"})
	for i := range 256 {
		ed.StartInBackground("exec sleep 600", P{"chatId": fmt.Sprint(i), "taskId": fmt.Sprint(i)})
	}

	assert.EqualValues(t, wire.CodeLimit, ed.SendStart("true").Refusal().Code)

	ed.Cancel("0")
	assert.Equal(t, "completed", ed.Run("true").Task.Status)
}

func TestSpentChipsFallOffAndPendingOnesRefuseABackgroundStart(t *testing.T) {
	editortest.Heavy(t)
	ed := newEditor(t, P{"shell": "sh"})
	finish := func(delivery string) string {
		id := ed.StartInBackground("true", P{"delivery": delivery}).ID
		ed.Output(id, P{"waitMs": long})
		ed.Forget()
		return id
	}
	oldest, spent := finish("attach"), finish("silent")
	for range 254 {
		finish("attach")
	}
	require.Equal(t, spent, ed.Chips()[1].TaskID)

	finish("attach")

	chips := ed.Chips()
	require.Len(t, chips, 256)
	assert.Equal(t, oldest, chips[0].TaskID)
	assert.NotEqual(t, spent, chips[1].TaskID)
	assert.EqualValues(t, wire.CodeLimit, ed.SendStart("true", P{"background": true}).Refusal().Code)
	assert.Equal(t, "ok", ed.Output(ed.Run("echo ok").Task.ID).Output)
}

// It runs alone, since one wait covers 30 MB of replies, which are slow to make under the race detector.
func TestServerReadsNoMoreRequestsWhileTooManyRepliesAreUnread(t *testing.T) {
	editortest.Slow(t)
	s := newSite(t, true)
	ed, other := s.editor(), s.editor()
	big := ed.Run("head -c 1000000 /dev/zero | tr '\\0' x").Task
	resume := ed.StopReading()
	var calls []editortest.Call
	for range 30 {
		calls = append(calls, ed.Send("task/output", P{"taskId": big.ID, "maxBytes": 1 << 20}))
	}
	calls = append(calls, ed.SendStart("true", P{"taskId": "within", "background": true, "waitMs": 0}))
	for range 10 {
		calls = append(calls, ed.Send("task/output", P{"taskId": big.ID, "maxBytes": 1 << 20}))
	}
	calls = append(calls, ed.SendStart("touch beyond"))

	other.AwaitFinishedChip("within")
	other.Run("sleep 1")
	_, err := os.Stat(s.path("beyond"))
	assert.ErrorIs(t, err, os.ErrNotExist)

	resume()
	for _, call := range calls {
		require.Nil(t, call.Reply().Error)
	}
	assert.FileExists(t, s.path("beyond"))
}

func TestStartsThatDoNotWaitCannotExceedTheLimitOnChips(t *testing.T) {
	editortest.Heavy(t)
	ed := newEditor(t, P{"shell": "sh"})
	var calls []editortest.Call
	for range 300 {
		calls = append(calls, ed.SendStart("true", P{"waitMs": 0}))
	}

	refused := 0
	for _, call := range calls {
		if call.Reply().Error != nil {
			assert.EqualValues(t, wire.CodeLimit, call.Refusal().Code)
			refused++
		}
	}

	assert.Equal(t, 300-256, refused)
	assert.Len(t, ed.Chips(), 256)
}

func TestEveryTextHasALimitAndItsErrorIsShort(t *testing.T) {
	editortest.Heavy(t)
	ed := newEditor(t)
	huge := strings.Repeat("x", 7<<20)
	explosive := strings.Repeat("(?:[a-z]{1000})", 1400)
	for name, call := range map[string]editortest.Call{
		"intent":       ed.SendStart("true", P{"intent": huge}),
		"chatId":       ed.SendStart("true", P{"chatId": huge}),
		"taskId":       ed.SendStart("true", P{"taskId": huge}),
		"cwd":          ed.SendStart("true", P{"cwd": huge}),
		"delivery":     ed.SendStart("true", P{"delivery": huge}),
		"readyPattern": ed.SendStart("true", P{"readyPattern": explosive}),
		"chatTitle":    ed.sendTool("process_list", nil, P{"chatTitle": huge}),
		"name":         ed.sendTool(huge, nil),
	} {
		refusal := call.Refusal()

		assert.Contains(t, refusal.Message, name)
		assert.Less(t, len(refusal.Message), 500, name)
	}
	assert.Less(t, len(ed.Send("task/cancel", P{"taskId": huge}).Refusal().Message), 500)
	assert.Less(t, len(ed.Send(huge, nil).Refusal().Message), 500)
	assert.Less(t, len(ed.useTool("execute", P{"command": "true", "workdir": huge}).Text), 500)
	assert.Empty(t, ed.Tasks())
}
