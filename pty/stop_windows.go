package pty

import (
	"syscall"
	"time"

	"github.com/chipd/chipd/pty/internal/supervisor"
)

// killPatience is how long processes may take to end once they are terminated.
const killPatience = 2 * time.Second

// Stop ends every descendant. Those on the console get Ctrl-C and the grace,
// then all are terminated. It returns when they are gone, or two seconds later
// with those that are not.
func (t *Terminal) Stop() (survivors []int) {
	t.handle.with(func(process *supervisor.Process) {
		process.Interrupt()
		t.awaitGone(t.grace)
		process.Job.Terminate(128 + int(syscall.SIGKILL))
		process.Job.AwaitEmpty(killPatience)
		survivors = process.Job.Members()
		t.awaitGone(flushLimit) // for the exit code and the last output
	})
	return survivors
}

func (t *Terminal) awaitGone(limit time.Duration) {
	select {
	case <-t.gone:
	case <-time.After(limit):
	}
}

// Signal raises Ctrl-C on the console for SIGINT. Windows has no other signals,
// so those terminate every descendant, with 128 plus their number as the exit code.
func (t *Terminal) Signal(signal syscall.Signal) {
	t.handle.with(func(process *supervisor.Process) {
		if signal == syscall.SIGINT {
			process.Interrupt()
		} else {
			process.Job.Terminate(128 + int(signal))
		}
	})
}

// Occupied reports whether any process is still on the console; daemons that
// left it do not count. It errs towards true until Gone closes.
func (t *Terminal) Occupied() bool {
	if t.device.hungUp.Load() {
		<-t.gone // once the last output is in
	}
	return !isClosed(t.gone)
}

// passForeground has nothing to do: every process on a console may use it.
func (*Terminal) passForeground(*supervisor.Process) {}

// exitOf gives the code with its sign, as the shells show it.
func exitOf(code uint32) *Exit { return &Exit{Code: int(int32(code)), At: time.Now()} }
