//go:build unix

package main

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

// soakClient is an editor behind "serve --shared".
type soakClient struct {
	*editortest.Process
	place
}

// newSoakClient gives every client the same chat id.
func newSoakClient(t *testing.T, at *place) *soakClient {
	c := &soakClient{place: *at}
	c.t = t
	c.connect()
	return c
}

func (c *soakClient) connect() {
	c.Process = editortest.Spawn(c.t, c.chipd("serve", "--shared", "--linger", "0s"))
	c.Initialize(P{"initializationOptions": P{"killGraceMs": 50, "guard": true, "env": P{soakMark: c.stateDir}}})
	c.Chat = "soak"
}

func (c *soakClient) finish(taskID string) wire.Report {
	return c.Output(taskID, P{"waitMs": editortest.Long})
}

// startBlocked returns a background task whose command has got as far as its last step, which never ends.
func (c *soakClient) startBlocked(setUp string, more ...P) string {
	id := c.StartInBackground(setUp+" echo started; sleep 600", more...).ID
	c.AwaitOutput(id, "^started")
	return id
}

// execute is the model's call, which goes through the guard. It does not wait for an approval.
func (c *soakClient) execute(arguments P) wire.Task {
	call := c.Send("tools/call", P{"chatId": c.Chat, "name": "execute", "arguments": arguments, "approvalWaitMs": 0})
	return *editortest.Result[wire.CallResult](call).Task
}

// ask returns a task that waits for approval. It needs the network, which it does not use.
func (c *soakClient) ask() wire.Task {
	task := c.execute(P{"command": "touch approved", "needs": []string{"network"}})
	require.NotNil(c.t, task.Approval)
	return task
}

// lease returns a lease that holds a new result.
func (c *soakClient) lease() (leaseID, taskID string) {
	taskID = c.Finish("echo leased").TaskID
	prepared := c.Prepare(P{"lease": true, "maxBytes": 1 << 20})
	assert.Contains(c.t, prepared.TaskIDs, taskID)
	return prepared.LeaseID, taskID
}

// stall floods a terminal view and sends requests, but reads nothing until the others are done.
func (c *soakClient) stall(awaitOthers func(), crash bool) {
	size := min(*soakTasks<<11, 8<<20) // a long soak passes the cap on stored logs
	id := c.StartInBackground(fmt.Sprintf("yes %070d | head -c %d", 0, size), P{"delivery": "silent"}).ID
	c.Do("task/watch", P{"taskId": id})
	resume := c.StopReading()
	for range 20 {
		c.Send("task/list", P{})
	}
	awaitOthers()
	if crash {
		c.Signal(syscall.SIGKILL)
		c.connect()
	}
	resume()
	assert.Equal(c.t, "completed", c.finish(id).Task.Status)
	c.Do("chips/dismiss", P{"taskId": id}) // this client sends no prompt, and a task with a chip is never forgotten
}

var soakMix = []func(c *soakClient){
	func(c *soakClient) { assert.Equal(c.t, "completed", c.Run("true").Task.Status) },
	func(c *soakClient) { assert.Equal(c.t, "hello", c.Run("echo hello").Output) },
	func(c *soakClient) { assert.Equal(c.t, "exit 3", c.Run("echo 'error: no' >&2; exit 3").Row.Badge) },
	func(c *soakClient) { assert.Equal(c.t, "SIGKILL", c.Run("kill -KILL $$").Task.Signal) },
	func(c *soakClient) {
		assert.Equal(c.t, "failed", c.finish(c.StartInBackground("exit 1").ID).Task.Status)
	},
	func(c *soakClient) {
		assert.Equal(c.t, wire.CodeLaunch, int(c.SendStart("true", P{"cwd": "missing"}).Refusal().Code))
		assert.Equal(c.t, "timedOut", c.Run("sleep 600", P{"timeoutMs": 20}).Task.Reason)
	},
	func(c *soakClient) { assert.Regexp(c.t, `\n10000$`, c.Run("seq 10000").Output) },
	func(c *soakClient) {
		task := c.Run(`read -p 'Name? ' name; echo "hello $name"`).Task
		require.NotNil(c.t, task.Prompt)
		c.Do("task/input", P{"taskId": task.ID, "text": "you\n", "promptId": task.Prompt.ID})
		assert.Equal(c.t, "Name? you\nhello you", c.finish(task.ID).Output)
	},
	func(c *soakClient) {
		heir := c.Run("sleep 600 & echo left").Task.LeftoverTaskID
		assert.Equal(c.t, "cancelled", c.Cancel(heir).Status)
	},
	func(c *soakClient) {
		assert.Equal(c.t, "cancelled", c.Cancel(c.startBlocked("trap '' TERM; sleep 600 &")).Status)
	},
	func(c *soakClient) {
		call := c.SendStart("sleep 600")
		call.Cancel()
		assert.Equal(c.t, "cancelled", editortest.Result[wire.Report](call).Task.Status)
	},
	func(c *soakClient) {
		id := c.StartInBackground("yes 'a line of a flood'").ID
		c.Do("task/watch", P{"taskId": id})
		editortest.AwaitNotification(c.Editor, "task/didOutput", func(raw wire.RawOutput) bool { return raw.TaskID == id })
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
	func(c *soakClient) {
		id := c.startBlocked("")
		c.Do("task/watch", P{"taskId": id})
		c.Send("task/output", P{"taskId": id, "waitMs": editortest.Long})
		c.CloseInput()
		c.connect()
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
	func(c *soakClient) {
		chat := P{"chatId": fmt.Sprint("passing ", c.PID())}
		id := c.startBlocked("", chat)
		c.Do("chat/close", chat)
		assert.Equal(c.t, wire.CodeNoSuchTask, int(c.Send("task/output", P{"taskId": id}).Refusal().Code))
	},
	func(c *soakClient) {
		leaseID, taskID := c.lease()
		c.Do("attachments/commit", P{"chatId": c.Chat, "leaseId": leaseID, "taskIds": []string{taskID}})
		assert.NotContains(c.t, c.Prepare().TaskIDs, taskID)
	},
	func(c *soakClient) {
		leaseID, taskID := c.lease()
		c.Do("attachments/release", P{"leaseId": leaseID})
		assert.Contains(c.t, c.Prepare(P{"maxBytes": 1 << 20}).TaskIDs, taskID)
	},
	func(c *soakClient) {
		c.lease()
		c.CloseInput()
		c.connect()
	},
	func(c *soakClient) {
		task := c.ask()
		c.Do("task/approve", P{"taskId": task.ID, "approvalId": task.Approval.ID})
		assert.Equal(c.t, "completed", c.finish(task.ID).Task.Status)
	},
	func(c *soakClient) { assert.Equal(c.t, "cancelled", c.Cancel(c.ask().ID).Status) },
	func(c *soakClient) {
		if len(sandbox.Layers()) == 0 {
			return
		}
		assert.Equal(c.t, "completed", c.execute(P{"command": "touch sandboxed", "timeout": "55s"}).Status)
		id := c.execute(P{"command": "setsid sleep 600 & sleep 600", "run_in_background": true}).ID
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
	func(c *soakClient) {
		id := c.StartInBackground(soakWatcher).ID
		c.AwaitChip(id, func(chip wire.Chip) bool { return chip.LastRun == "failed" })
		c.Commit(c.Prepare(P{"maxBytes": 1 << 20}).TaskIDs...)
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
}

// soakWatcher passes one run and fails the next.
const soakWatcher = `touch a.ts
echo 'Found 0 errors. Watching for file changes.'
echo 'File change detected. Starting incremental compilation...'
echo 'a.ts:1:7 - error TS1: wrong'
echo 'Found 1 error. Watching for file changes.'
sleep 600`
