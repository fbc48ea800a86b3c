package pty

import (
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
)

// Stop ends every descendant: SIGTERM and SIGCONT, then SIGKILL after the
// grace. It returns when they are gone, or two seconds after the SIGKILL with
// those that are not. Do not call it beside or after Close.
func (t *Terminal) Stop() (survivors []int) {
	_ = t.supervisor.Signal(syscall.SIGCONT) // a stopped supervisor would reap nothing
	survivors = proc.End(t.supervisor.Pid, t.grace, t.gone)
	if len(survivors) == 0 && !isClosed(t.gone) {
		// The processes could not be listed, as when out of descriptors. The
		// supervisor has its own, and ends them itself once the link closes.
		t.link.Close()
	}
	return survivors
}

// Signal sends SIGINT to the foreground process group, as Ctrl-C does, or any
// other signal to every descendant, parents first.
func (t *Terminal) Signal(signal syscall.Signal) {
	if signal == syscall.SIGINT {
		t.control(func(fd int) {
			_ = unix.IoctlSetInt(fd, unix.TIOCSIG, int(signal)) // fails only with nobody to interrupt
		})
		return
	}
	t.life.RLock()
	defer t.life.RUnlock()
	if !t.closed {
		proc.Signal(proc.Family(t.supervisor.Pid), signal)
	}
}

// Occupied reports whether any process is still in the terminal's session;
// daemons that left it do not count. Do not call it beside or after Close.
func (t *Terminal) Occupied() bool {
	if isClosed(t.gone) && !t.lost {
		return false
	}
	// A scan can miss a process that forks and exits meanwhile, so an empty one is repeated.
	for range 2 {
		if t.inSession(proc.Family(t.supervisor.Pid)) {
			return true
		}
	}
	return false
}

func (t *Terminal) inSession(family []proc.Process) bool {
	return slices.ContainsFunc(family, func(p proc.Process) bool { return p.Session == t.supervisor.Pid })
}
