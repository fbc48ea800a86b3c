//go:build unix

package server_test

import (
	"net"
	"net/url"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func assertGone(t *testing.T, pids ...int) {
	t.Helper()
	assert.False(t, slices.ContainsFunc(pids, editortest.Alive), "some of %v live on", pids)
}

// kill is for a process that the test started through a task.
func kill(t *testing.T, pid int) {
	t.Helper()
	require.Greater(t, pid, 1)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestCancelIsCancelledHoweverTheTaskExits(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": long})
	task := ed.StartInBackground(`touch lock; trap 'sleep 0.3; rm lock; echo bye; exit 0' TERM; echo up; while :; do sleep 0.1; done`)
	ed.AwaitOutput(task.ID, "up")

	cancel := ed.Send("task/cancel", P{"taskId": task.ID})

	assert.Equal(t, "cancelled cancelled 0", outcome(editortest.Result[wire.Task](cancel)))
	assert.NoFileExists(t, ed.path("lock"), "the trap had its grace")
	assert.Contains(t, ed.Output(task.ID).Output, "bye")
	assert.Equal(t, "cancelled", ed.AwaitFinishedChip(task.ID).Icon)
}

func TestCancelFreesThePort(t *testing.T) {
	ed := newEditor(t)
	task := ed.Run("nohup " + actor(t, "listener") + " >log 2>&1 & tail -f log & wait").Task
	address, err := url.Parse(task.URL)
	require.NoError(t, err)

	ed.Cancel(task.ID)

	listener, err := net.Listen("tcp", address.Host)
	require.NoError(t, err)
	listener.Close()
}

func TestCancelEndsChildrenThatIgnoreSignalsAreStoppedOrHide(t *testing.T) {
	const grace = 300 * time.Millisecond
	ed := newEditor(t, P{"killGraceMs": grace.Milliseconds()})
	hider := actor(t, "daemon")
	if editortest.Portable() { // where one that also leaves the session escapes
		hider = "(set -m; sleep 600 & echo pid=$!)"
	}
	task := ed.StartInBackground(`trap '' INT TERM HUP
		sleep 600 & echo pid=$!
		sleep 600 & kill -STOP $!; echo pid=$!
		(sleep 600 & echo pid=$!)
		` + hider + `
		kill -STOP $PPID; echo pid=$$ up; wait`)
	pids := editortest.PIDs(t, ed.AwaitOutput(task.ID, "up").Output)
	require.Len(t, pids, 5)

	began := time.Now()
	cancel, list := ed.Send("task/cancel", P{"taskId": task.ID}), ed.Send("task/list", nil)

	assert.Equal(t, "stopping", editortest.Result[wire.TaskList](list).Tasks[0].Phase)
	assert.Equal(t, "cancelled cancelled 137 SIGKILL", outcome(editortest.Result[wire.Task](cancel)))
	assert.GreaterOrEqual(t, time.Since(began), grace)
	assert.Less(t, list.Index(), cancel.Index(), "a waiting cancel holds up nothing")
	assertGone(t, pids...)
}

func TestCancelEndsAProcessThatKeepsForking(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 0})
	task := ed.StartInBackground(`trap '' TERM; echo up; for i in $(seq 2000); do sleep 600 & echo $! >>pids; done; wait`)
	ed.AwaitOutput(task.ID, "up")

	assert.Empty(t, ed.Cancel(task.ID).Survivors)

	assert.Empty(t, ed.Run(`for p in $(cat pids 2>/dev/null); do ps -o args= -p $p | grep 'sleep 600'; done`).Output)
}

func TestCancelDoesNotLetTheScriptGoOn(t *testing.T) {
	ed := newEditor(t)
	for range 20 {
		ed.Cancel(ed.StartInBackground("sleep 600; touch next").ID)
	}
	assert.NoFileExists(t, ed.path("next"))
}

func TestFirstOutcomeStands(t *testing.T) {
	ed := newEditor(t)
	completed := ed.Run("true").Task
	cancelled := ed.Cancel(ed.StartInBackground("sleep 600").ID)

	assert.Equal(t, completed, ed.Cancel(completed.ID))
	assert.Equal(t, cancelled, ed.Cancel(cancelled.ID))
	assert.Equal(t, completed, editortest.Result[wire.Task](ed.Send("task/background", P{"taskId": completed.ID})))
	assert.Equal(t, []wire.Task{completed, cancelled}, ed.Tasks())
}

func TestKillFromOutsideShowsEverywhere(t *testing.T) {
	ed := newEditor(t)
	task := ed.StartInBackground("exec sleep 600")

	kill(t, task.PID)

	assert.Equal(t, "SIGKILL", ed.AwaitFinishedChip(task.ID).Badge)
	assert.Equal(t, "failed signaled 137 SIGKILL", outcome(ed.Tasks()[0]))
	assert.Equal(t, ed.Tasks()[0], ed.Output(task.ID).Task)
}

func TestDeathOfTheSupervisorInterruptsTheTaskAndEndsItsSession(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 100})

	report := ed.Run(`trap '' HUP TERM; sleep 600 & echo pid=$! pid=$$; kill -KILL $PPID; wait`)

	assert.Equal(t, "failed interrupted", outcome(report.Task))
	assertGone(t, editortest.PIDs(t, report.Output)...)
}

func TestSignalThatEndsATaskCancelsIt(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 0})
	for signal, want := range map[string]string{"interrupt": "130 SIGINT", "terminate": "143 SIGTERM", "kill": "137 SIGKILL"} {
		task := ed.StartInBackground("(trap '' INT TERM; exec sh -c 'echo pid=$$; exec sleep 600') & exec sleep 600")
		pids := editortest.PIDs(t, ed.AwaitOutput(task.ID, `pid=\d+`).Output)

		ed.Do("task/signal", P{"taskId": task.ID, "signal": signal})

		task = ed.Output(task.ID, P{"waitMs": long}).Task
		assert.Equal(t, "cancelled cancelled "+want, outcome(task))
		assert.Empty(t, task.LeftoverTaskID)
		assertGone(t, pids...)
	}
}

func TestTaskThatCatchesASignalWorksOn(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": 0})
	// The loop runs no program: bash can lose a SIGINT that comes while it starts one, and
	// a loop whose last program was interrupted exits with 130.
	task := ed.StartInBackground("trap 'echo caught' INT; echo up; until [ -e go ]; do :; done")
	ed.AwaitOutput(task.ID, "up")

	ed.Do("task/signal", P{"taskId": task.ID, "signal": "interrupt"})

	assert.Equal(t, "working", ed.AwaitOutput(task.ID, "caught").Task.Status)
	ed.write("go", "")
	assert.Equal(t, "completed", ed.AwaitFinishedChip(task.ID).Status)
}

func TestCancellingAForegroundStartCancelsItsTask(t *testing.T) {
	ed := newEditor(t)
	start := ed.SendStart("echo up; sleep 600", P{"taskId": "t"})
	ed.AwaitOutput("t", "up")

	start.Cancel()

	report := editortest.Result[wire.Report](start)
	assert.Equal(t, "cancelled", report.Task.Status)
	assert.Equal(t, "up", report.Output)
	assert.Empty(t, ed.Prepare().Notices, "the reply has told the model")
}

func TestCancellingAnyOtherRequestOnlyEndsItsWait(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	start := ed.SendStart(gate, P{"taskId": "t", "background": true})
	output := ed.Send("task/output", P{"taskId": "t", "waitMs": long, "consume": true})

	start.Cancel()
	output.Cancel()

	assert.EqualValues(t, -32800, start.Refusal().Code)
	assert.EqualValues(t, -32800, output.Refusal().Code)
	open()
	assert.Equal(t, "completed", ed.AwaitChip("t", func(chip wire.Chip) bool { return chip.Pending }).Status)
}

func TestClosingAChatEndsAndDeletesItsTasksOnly(t *testing.T) {
	ed := newEditor(t)
	kept := ed.StartInBackground("sleep 600", P{"chatId": "other"})
	ed.Finish("echo finished-output")
	waiting := ed.SendStart("echo pid=$$; sleep 600", P{"taskId": "t"})
	pids := editortest.PIDs(t, ed.AwaitOutput("t", `pid=\d+`).Output)

	closed, next := ed.Send("chat/close", P{"chatId": ed.Chat}), ed.SendStart("echo fresh", P{"taskId": "t"})

	assert.JSONEq(t, "null", string(closed.Reply().Result))
	assertGone(t, pids...)
	assert.Equal(t, "cancelled", editortest.Result[wire.Report](waiting).Task.Status)
	assert.Equal(t, "fresh", editortest.Result[wire.Report](next).Output)
	assert.Len(t, ed.Tasks(), 1)
	assert.Empty(t, ed.Chips())
	assert.True(t, editortest.Alive(kept.PID))
	for path, text := range ed.stored() {
		assert.NotContains(t, text, "finished-output", path)
	}
}

func TestShutdownInterruptsTasksAndDeliversNothing(t *testing.T) {
	ed := newEditor(t)
	start := ed.SendStart("echo pid=$$; sleep 600", P{"taskId": "t"})
	pids := editortest.PIDs(t, ed.AwaitOutput("t", `pid=\d+`).Output)

	ed.Do("shutdown", nil)

	assertGone(t, pids...)
	assert.Equal(t, "interrupted", editortest.Result[wire.Report](start).Task.Reason)
	ed.close()
	assert.Equal(t, []string{"t"}, ed.neighbour().editor().Prepare().TaskIDs)
}
