package pty

import (
	"time"

	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Activity is what the operating system shows of a terminal's processes.
type Activity struct {
	Stirred bool // some process may have run since the last look
	Busy    bool // since then they have used a tenth of a processor, or some have come or gone
	Vacant  bool // the look found nobody in the session; Occupied has the last word
	Dormant bool // they wait for a file to change, and for nothing else
	Timers  bool // but some thread of that watcher has a time limit, behind which there may be work

	// At most one of these four is true.
	Reading      bool // a process is blocked until the terminal has input
	Listening    bool // a process waits for it among other things
	ReadingAside bool // a thread is blocked so while its program works on, as one that forwards input is
	MayListen    bool // the system shows the same whether a process listens or not

	Timeout time.Duration // after which the listener goes on by itself; 0 if never or unknown

	Keys   bool // line mode is off, so each key is delivered at once
	Hidden bool // echo is off in line mode, as for a password
}

// Observe looks at the processes, and gives the terminal to any that the kernel
// has stopped for using it. It costs next to nothing while they are idle. Only
// one goroutine may call it, Ports and WatchesFiles.
func (t *Terminal) Observe() Activity {
	seen := Activity{Vacant: true}
	t.handle.with(func(process *supervisor.Process) {
		seen = t.observe()
		if seen.Stirred {
			t.passForeground(process)
		}
	})
	return seen
}

func (t *Terminal) observe() Activity {
	stirred, modes := t.probe.Refresh(), t.device.modes()
	// A reader that input has woken may not have had a processor yet, and a process outside the family can change the modes.
	typed := t.keyboard.typed.Swap(false)
	if stirred || typed || modes != t.modes {
		t.found, t.modes = t.probe.Look(!modes.lines && !modes.emulated), modes
	}
	return Activity{
		Stirred:      stirred,
		Busy:         t.probe.Busy(),
		Vacant:       !proc.InSession(t.probe.Family(), t.session),
		Dormant:      t.found.Dormant,
		Timers:       t.found.Timers,
		Reading:      t.found.Interest == probe.Reads,
		Listening:    t.found.Interest == probe.Listens,
		ReadingAside: t.found.Interest == probe.ReadsAside,
		MayListen:    t.found.Interest == probe.MayListen,
		Timeout:      t.found.Timeout,
		Keys:         !modes.lines,
		Hidden:       modes.hidesInput(),
	}
}

// Ports returns the TCP ports on which the processes of the last Observe listen.
func (t *Terminal) Ports() []int { return t.probe.Ports() }

// WatchesFiles reports whether a process of the last Observe is told of changes
// to files. Daemons and followers of logs do not count.
func (t *Terminal) WatchesFiles() bool { return t.probe.WatchesFiles() }

// HidesInput reports whether echo is off in line mode, as for a password.
func (t *Terminal) HidesInput() bool { return t.device.modes().hidesInput() }
