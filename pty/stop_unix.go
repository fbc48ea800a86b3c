//go:build unix

package pty

import (
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Stop ends every descendant: SIGTERM and SIGCONT, then SIGKILL after the
// grace. It returns when they are gone, or two seconds after the SIGKILL with
// those that are not.
func (t *Terminal) Stop() (survivors []int) {
	t.custody.with(func(process *supervisor.Process) {
		process.Wake() // a stopped supervisor would reap nothing
		survivors = proc.End(t.session, t.grace, t.gone)
		if len(survivors) == 0 && !isClosed(t.gone) {
			// The processes could not be listed, as when out of descriptors. The
			// supervisor has its own.
			process.Abandon()
		}
	})
	return survivors
}

// Signal sends SIGINT to the foreground process group, as Ctrl-C does, or any
// other signal to every descendant, parents first.
func (t *Terminal) Signal(signal syscall.Signal) {
	t.custody.with(func(*supervisor.Process) {
		if signal == syscall.SIGINT {
			t.interrupt()
		} else {
			proc.Signal(proc.Family(t.session), signal)
		}
	})
}

// interrupt signals the foreground itself where no terminal does: for pipes, and under gVisor.
func (t *Terminal) interrupt() {
	if t.device.interrupt() {
		return
	}
	foreground := t.device.foreground()
	if foreground <= 0 {
		foreground = t.shell
	}
	t.signalGroup(foreground, syscall.SIGINT)
}

// signalGroup goes by the family, since the id of a group that has ended may name a stranger's.
func (t *Terminal) signalGroup(group int, signal syscall.Signal) {
	proc.Signal(slices.DeleteFunc(proc.Family(t.session), func(p proc.Process) bool { return p.Group != group }), signal)
}

func exitOf(waitStatus uint32) *Exit {
	status := syscall.WaitStatus(waitStatus)
	if !status.Signaled() {
		return &Exit{Code: status.ExitStatus(), At: time.Now()}
	}
	name := unix.SignalName(status.Signal())
	if name == "" {
		name = status.Signal().String() // real-time signals have only numbers
	}
	return &Exit{Code: 128 + int(status.Signal()), Signal: name, At: time.Now()}
}
