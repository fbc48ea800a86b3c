//go:build unix

package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func TestChildThatHoldsTheTerminalBecomesALeftoverTask(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run(`(while :; do echo tick; sleep 0.1; done) & echo started pid=$!`, P{"intent": "ticking"})

	assert.Equal(t, "completed exited 0", outcome(report.Task))
	leftover := ed.AwaitOutput(report.Task.LeftoverTaskID, "tick")
	assert.NotContains(t, leftover.Output, "started")
	assert.Equal(t, report.Output, ed.Output(report.Task.ID).Output, "a finished task's output is final")
	chips := ed.Chips()
	require.Len(t, chips, 1)
	assert.Equal(t, []string{leftover.Task.ID, "Ticking", "silent", "working"}, []string{chips[0].TaskID, chips[0].Label, chips[0].Delivery, chips[0].Status})

	assert.Equal(t, "cancelled cancelled", outcome(ed.Cancel(leftover.Task.ID)))
	assertGone(t, editortest.PIDs(t, report.Output)...)
}

func TestLeftoverCompletesWithItsLastProcessAndSparesDaemons(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	report := ed.Run(actor(t, "daemon") + "; (" + gate + "; echo later) & exit 3")
	daemon := editortest.PIDs(t, report.Output)[0]
	defer kill(t, daemon)

	open()

	leftover := ed.Output(report.Task.LeftoverTaskID, P{"waitMs": long})
	assert.Equal(t, "failed exited 3", outcome(report.Task))
	assert.Equal(t, "completed exited", outcome(leftover.Task))
	assert.Equal(t, "later", leftover.Output)
	assert.Empty(t, ed.Prepare().Attachments)
	assert.True(t, editortest.Alive(daemon))
}

func TestLeftoverServerIsReadyAndKeepsTheTimeout(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	served := ed.Run("mkfifo p; " + actor(t, "listener") + " >p & head -n 1 p")
	timed := ed.Run("sleep 600 & true", P{"timeoutMs": 3000})

	leftover := leftoverOf(t, ed, served)
	assert.Contains(t, served.Output, ed.AwaitChip(leftover, func(chip wire.Chip) bool { return chip.Icon == "ready" }).URL)
	assert.Equal(t, "timed out", ed.AwaitFinishedChip(timed.Task.LeftoverTaskID).Badge)
}

// leftoverOf waits for the task's end, since a start may return at readiness.
func leftoverOf(t *testing.T, ed *editor, report wire.Report) string {
	t.Helper()
	id := ed.Output(report.Task.ID, P{"waitMs": long}).Task.LeftoverTaskID
	require.NotEmpty(t, id)
	return id
}

func TestDaemonOutlivesANormalExitAndTheServer(t *testing.T) {
	ed := newEditor(t)

	report := ed.Run(actor(t, "daemon"))
	daemon := editortest.PIDs(t, report.Output)[0]
	defer kill(t, daemon)
	ed.close()

	assert.Empty(t, report.Task.LeftoverTaskID)
	assert.True(t, editortest.Alive(daemon))
}

func TestCancelJustAfterTheExitEndsWhatWasLeft(t *testing.T) {
	ed := newEditor(t)
	task := ed.StartInBackground("sleep 600 & echo pid=$!")
	pids := editortest.PIDs(t, ed.AwaitOutput(task.ID, `pid=\d+`).Output)
	editortest.AwaitGone(t, task.PID)

	// On a slow machine the 500 ms may be over, and then there is a leftover task to cancel.
	if task = ed.Cancel(task.ID); task.LeftoverTaskID != "" {
		ed.Cancel(task.LeftoverTaskID)
	}

	assertGone(t, pids...)
}
