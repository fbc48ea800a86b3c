package pty

import (
	"github.com/chipd/chipd/internal/sandbox"
)

// SandboxReport returns what the command has met in its sandbox so far, or
// nothing if it has none. It reads files, and works after Close too.
func (t *Terminal) SandboxReport() sandbox.Report {
	if t.box == nil {
		return sandbox.Report{}
	}
	return t.box.Report()
}
