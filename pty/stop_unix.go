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
	t.handle.with(func(process *supervisor.Process) {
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
	t.handle.with(func(*supervisor.Process) {
		if signal == syscall.SIGINT {
			t.interrupt()
		} else {
			proc.Signal(proc.Family(t.session), signal)
		}
	})
}

// interrupt also reaches what would be the foreground if the script had been
// typed: the shell while it has given the terminal away, and its timeout commands,
// which leave its group.
func (t *Terminal) interrupt() {
	foreground := t.device.foreground()
	if foreground <= 0 {
		foreground = t.shell
	}
	// The family is asked, since the id of a group that has ended may name a stranger's.
	family := t.family(time.Now())
	send := func(chosen func(proc.Process) bool) {
		proc.Signal(slices.DeleteFunc(slices.Clone(family), func(p proc.Process) bool { return !chosen(p) }), syscall.SIGINT)
	}
	if foreground != t.shell && int64(foreground) == t.promoted.Load() {
		send(func(p proc.Process) bool { return p.Group == t.shell })
	}
	// No terminal does it for pipes, or under gVisor.
	if !t.device.interrupt() {
		send(func(p proc.Process) bool { return p.Group == foreground })
	}
	send(func(p proc.Process) bool { return p.Name == "timeout" && p.Parent == t.shell && p.Group != foreground })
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
