package pty

import (
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Activity is what the operating system shows of a terminal's processes.
type Activity struct {
	Stirred   bool // some process may have run since the last look
	Vacant    bool // the look found nobody in the session; Occupied has the last word
	Reading   bool // a process is blocked until the terminal has input
	Listening bool // a process waits for it among other things
	Keys      bool // line mode is off, so each key is delivered at once
	Hidden    bool // echo is off in line mode, as for a password
}

// Observe looks at the processes. It costs next to nothing while they are
// idle. Only one goroutine may call it, Ports and WatchesFiles.
func (t *Terminal) Observe() Activity {
	seen := Activity{Vacant: true}
	t.custody.with(func(*supervisor.Process) { seen = t.observe() })
	return seen
}

func (t *Terminal) observe() Activity {
	stirred, modes := t.probe.Refresh(), t.device.modes()
	keys := !modes.lines
	// A reader that input has woken may not have had a processor yet.
	typed := t.keyboard.typed.Swap(false)
	if t.device.isTerminal() && (stirred || typed) {
		t.interest = t.probe.Interest(keys)
	}
	return Activity{
		Stirred: stirred,
		Vacant:  !proc.InSession(t.probe.Family(), t.session),
		Reading: t.interest == probe.Reads,
		// Where the system tells nothing, leaving line mode is the sign of wanting keys.
		Listening: t.interest == probe.Listens || t.interest == probe.Unknown && keys,
		Keys:      keys,
		Hidden:    modes.hidesInput(),
	}
}

// Ports returns the TCP ports on which the processes of the last Observe listen.
func (t *Terminal) Ports() []int { return t.probe.Ports() }

// WatchesFiles reports whether a process of the last Observe is told of changes to files.
func (t *Terminal) WatchesFiles() bool { return t.probe.WatchesFiles() }

// HidesInput reports whether echo is off in line mode, as for a password.
func (t *Terminal) HidesInput() bool { return t.device.modes().hidesInput() }
