//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// startSleeper starts a task that prints and then stays, and returns its id and pid.
func startSleeper(editor *editortest.Process) (id string, pid int) {
	task := editor.StartInBackground("seq 50; printf 'so far'; exec sleep 300")
	// The last line is announced after the checkpoint that holds it.
	editor.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.LastLine == "so far" })
	return task.ID, task.PID
}

func assertSleeperWasInterrupted(t *testing.T, attachment wire.Attachment) {
	t.Helper()
	assert.Equal(t, "failed", attachment.Task.Status)
	assert.Equal(t, "interrupted", attachment.Task.Reason)
	assert.Regexp(t, `(?s)^1\n2\n.*\n50\nso far$`, attachment.Output)
	assert.Equal(t, 50, strings.Count(attachment.Output, "\n"))
}

func TestNothingIsLostOnReload(t *testing.T) {
	for name, stop := range map[string]func(*editortest.Process){
		"shutdown":     func(s *editortest.Process) { s.Do("shutdown", nil); s.Notify("exit", nil) },
		"end of stdin": func(s *editortest.Process) { s.CloseInput() },
		"SIGKILL":      func(s *editortest.Process) { s.Signal(syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newHostPlace(t)
			first := p.serve()
			finished := first.Finish("echo done").TaskID
			working, pid := startSleeper(first)
			stop(first)
			first.Wait()
			editortest.AwaitGone(t, pid)

			second := p.serve()
			prepared := second.Prepare()
			require.Equal(t, []string{finished, working}, prepared.TaskIDs)
			assert.Equal(t, "done", prepared.Attachments[0].Output)
			assertSleeperWasInterrupted(t, prepared.Attachments[1])
			second.Commit(prepared.TaskIDs...)
			stop(second)
			second.Wait()

			third := p.serve()
			assert.Len(t, third.Tasks(), 2)
			assert.Empty(t, third.Chips())
			assert.Empty(t, third.Prepare().TaskIDs)
		})
	}
}

func TestForegroundTaskOfAKilledServerComesBackWithAChip(t *testing.T) {
	p := newHostPlace(t)
	first, second := p.serve(), p.serve()
	first.SendStart("sleep 300", P{"taskId": "owed"})
	require.Len(t, first.Tasks(), 1)
	require.Empty(t, second.Tasks())

	first.Signal(syscall.SIGKILL)

	chip := second.AwaitFinishedChip("owed")
	assert.Equal(t, "interrupted", chip.Badge)
	assert.True(t, chip.Pending)
	assert.WithinRange(t, chip.EndedAt, chip.StartedAt, time.Now())
}

func TestCancelAndDurationOutliveACrash(t *testing.T) {
	p := newHostPlace(t)
	first := editortest.Spawn(t, p.chipd("serve"))
	first.Initialize(P{"initializationOptions": P{"killGraceMs": editortest.Long}})
	quiet := first.StartInBackground("exec sleep 300")
	cancelled := first.StartInBackground("trap '' TERM; echo up; until [ -e go ]; do sleep 0.05; done")
	first.AwaitOutput(cancelled.ID, "up")
	first.Send("task/cancel", P{"taskId": cancelled.ID})
	first.Output(quiet.ID, P{"waitMs": 3000})

	first.Signal(syscall.SIGKILL)
	first.Wait()
	require.NoError(t, os.WriteFile(filepath.Join(p.workspace, "go"), nil, 0o600))
	editortest.AwaitGone(t, quiet.PID, cancelled.PID)

	tasks := p.serve().Tasks()
	assert.Greater(t, *tasks[0].DurationMs, int64(900))
	assert.Equal(t, "cancelled", tasks[1].Status)
}
