package pty

import (
	"github.com/chipd/chipd/internal/sandbox"
)

// Daemon is a process that a sandboxed command has left running, without a terminal.
type Daemon struct {
	PID  int
	Name string // of its program, as the process itself gives it
}

// SandboxReport returns what the command has met in its sandbox so far, or
// nothing if it has none. It reads files, and works after Close too.
func (t *Terminal) SandboxReport() sandbox.Report {
	if t.box == nil {
		return sandbox.Report{}
	}
	return t.box.Report()
}
