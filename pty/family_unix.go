//go:build unix

package pty

import (
	"slices"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Occupied reports whether any process is still in the terminal's session;
// daemons that left it do not count. While processes come and go, or until Gone
// closes after the last, it errs towards true.
func (t *Terminal) Occupied() (occupied bool) {
	if isClosed(t.gone) && !t.lost {
		return false
	}
	t.handle.with(func(*supervisor.Process) {
		if t.hasTree() {
			occupied = proc.Occupied(t.session)
		} else {
			occupied = proc.SessionLives(t.session, t.shell)
		}
	})
	return occupied
}

// family returns the command's processes at some moment after the given time.
func (t *Terminal) family(since time.Time) []proc.Process {
	if t.hasTree() {
		return proc.Descendants(t.session)
	}
	return proc.FamilySince(t.session, since)
}

// hasTree reports whether all the processes are found below the supervisor, without a scan of the machine.
func (t *Terminal) hasTree() bool { return t.adopted && !t.Lost() && proc.ListsChildren() }

// passForeground stands in for the job control of an interactive shell. There,
// a program such as timeout leads the foreground group; in a script it makes a
// new group, which the kernel stops as soon as it reads or sets the terminal.
func (t *Terminal) passForeground(process *supervisor.Process) {
	family := t.probe.Family()
	stopped := slices.IndexFunc(family, func(p proc.Process) bool { return p.WantsTerminal && p.Session == t.session })
	promoted := int(t.promoted.Load())
	switch {
	case stopped >= 0:
		t.promoted.Store(int64(family[stopped].Group))
		process.Foreground(family[stopped].Group)
	case promoted != 0 && !slices.ContainsFunc(family, func(p proc.Process) bool { return p.Group == promoted }):
		t.promoted.Store(0)
		if t.device.foreground() == promoted {
			process.Foreground(t.shell)
		}
	}
}
