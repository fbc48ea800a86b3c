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
	ed := newEditor(t, P{"shell": "sh"})
	for i := range 256 {
		ed.StartInBackground("exec sleep 600", P{"chatId": fmt.Sprint(i), "taskId": fmt.Sprint(i)})
	}

	assert.EqualValues(t, wire.CodeLimit, ed.SendStart("true").Refusal().Code)

	ed.Cancel("0")
	assert.Equal(t, "completed", ed.Run("true").Task.Status)
}

func TestSpentChipsFallOffAndPendingOnesRefuseABackgroundStart(t *testing.T) {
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

func TestServerReadsNoMoreRequestsWhileTooManyRepliesAreUnread(t *testing.T) {
	t.Parallel()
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
