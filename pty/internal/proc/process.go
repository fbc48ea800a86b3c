// Package proc asks the operating system about the processes of one terminal
// session, and ends them.
package proc

import (
	"slices"
)

// Process is a live process.
type Process struct {
	PID      int
	Parent   int
	Group    int
	Session  int
	Terminal int // the device that controls it; 0 if none
	Name     string
	Threads  int // 0 if unknown
	Stopped  bool
	// WantsTerminal says that it was stopped for using the terminal from the background.
	WantsTerminal bool
	Born          int // in the system's own unit; it tells a process from a later one with its id
}

// InSession reports whether any of the processes is a member of the session.
func InSession(processes []Process, session int) bool {
	return slices.ContainsFunc(processes, func(p Process) bool { return p.Session == session })
}
