//go:build unix

package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
)

func TestNoDescendantOutlivesTheServer(t *testing.T) {
	setsid := "$(command -v setsid)"
	if editortest.Portable() { // where an orphan that leaves the session escapes
		setsid = ""
	}
	for name, c := range map[string]struct {
		end    func(*editortest.Process)
		status int
	}{
		"the end of stdin":      {func(p *editortest.Process) { p.CloseInput() }, 0},
		"SIGTERM":               {func(p *editortest.Process) { p.Signal(syscall.SIGTERM) }, 0},
		"SIGINT":                {func(p *editortest.Process) { p.Signal(syscall.SIGINT) }, 0},
		"SIGKILL":               {func(p *editortest.Process) { p.Signal(syscall.SIGKILL) }, -1},
		"exit after shutdown":   {func(p *editortest.Process) { p.Do("shutdown", nil); p.Notify("exit", nil) }, 0},
		"exit without shutdown": {func(p *editortest.Process) { p.Notify("exit", nil) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := newPlace(t).serve("--stdio")
			left := server.Run("sleep 600 & echo pid=$! pid=$PPID")
			task := server.StartInBackground(`trap '' HUP INT TERM
				sleep 600 & kill -STOP $!; echo pid=$!
				(` + setsid + ` env -i sleep 600 & echo pid=$!)
				echo pid=$$ pid=$PPID up; sleep 600`)
			pids := editortest.PIDs(t, left.Output+" "+server.AwaitOutput(task.ID, "up").Output)

			c.end(server)

			assert.Equal(t, c.status, server.Wait())
			editortest.AwaitGone(t, pids...)
			assert.Empty(t, server.Stderr())
		})
	}
}

func TestServerEndsWhileItsEditorIsNotReading(t *testing.T) {
	t.Parallel()
	server := newPlace(t).serve()
	big := server.Run("seq 100000").Task
	task := server.StartInBackground("sleep 600")
	server.StopReading()
	for range 3 {
		server.Send("task/output", P{"taskId": big.ID, "maxBytes": 1 << 20})
	}

	server.CloseInput()

	assert.Equal(t, 0, server.Wait())
	assert.False(t, editortest.Alive(task.PID))
}

func TestRequestsBeforeTheEndOfStdinAreAnswered(t *testing.T) {
	t.Parallel()
	cmd := newPlace(t).chipd("serve")
	cmd.Stdin = strings.NewReader(string(rpc.Frame([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`))) +
		string(rpc.Frame([]byte(`{"jsonrpc":"2.0","id":2,"method":"task/list"}`))) + "Content-Length: 99\r\n\r\n{")

	out, err := cmd.Output()

	require.NoError(t, err)
	assert.Contains(t, string(out), `"id":2,"result":{"tasks":[]}`)
}

func TestCommandsInheritNoIgnoredSignal(t *testing.T) {
	t.Parallel()
	server := newPlace(t).serve()

	assert.Equal(t, "y\n141", server.Run(`yes | head -n 1; echo ${PIPESTATUS[0]}; trap -p`).Output)
}
