//go:build unix

package tasks

import (
	"log/slog"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// askingTask returns a task with a fake terminal that waits for approval.
func askingTask(t *testing.T) (task *Task, approvalID string) {
	var launcher fakeLauncher
	launcher.expect("make")
	manager := newManager(Config{StateDir: t.TempDir(), Workspace: "/", Log: slog.Default(), StorageFailed: func(err error) { t.Error(err) }}, &launcher)
	t.Cleanup(manager.Close)
	reading, err := manager.Create(Spec{ID: "t", ChatID: "chat", Command: "make", Delivery: Attach, Cols: 20, Rows: 2})
	require.NoError(t, err)
	task = reading.Task()
	require.NoError(t, task.AskToLaunch("sh", nil, Approval{Command: "make"}))
	reading.Done(false)
	return task, task.Snapshot().Approval.ID
}

func TestQuestionLapsesAfterTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		task, approvalID := askingTask(t)
		time.Sleep(10*time.Minute - time.Second)
		require.Equal(t, WaitingForApproval, task.Snapshot().Phase)

		time.Sleep(2 * time.Second)

		s := task.Snapshot()
		assert.Equal(t, ReasonTimedOut, s.Outcome.Reason)
		assert.True(t, s.Outcome.NeverRan)
		assert.True(t, s.Pending)
		assert.ErrorIs(t, task.Approve(approvalID, Yes{}), ErrWrongState)
	})
}

func TestOnlyOneOfSimultaneousAnswersCounts(t *testing.T) {
	for range 50 {
		synctest.Test(t, func(t *testing.T) {
			task, approvalID := askingTask(t)
			var yes, otherYes, no error
			var answers sync.WaitGroup

			answers.Go(func() { yes = task.Approve(approvalID, Yes{}) })
			answers.Go(func() { no = task.Refuse(approvalID, "") })
			answers.Go(func() { otherYes = task.Approve(approvalID, Yes{}) })
			answers.Wait()

			assert.ElementsMatch(t, []bool{true, false, false}, []bool{yes == nil, otherYes == nil, no == nil})
			assert.Equal(t, no == nil, task.Snapshot().PID == 0)
		})
	}
}

func TestAnsweredQuestionKeepsNoTaskInMemory(t *testing.T) {
	task, approvalID := askingTask(t)
	require.NoError(t, task.Refuse(approvalID, ""))
	<-task.manager.CloseChat("chat")
	forgotten := weak.Make(task)

	assert.Eventually(t, func() bool {
		runtime.GC()
		return forgotten.Value() == nil
	}, 20*time.Second, 10*time.Millisecond)
}
