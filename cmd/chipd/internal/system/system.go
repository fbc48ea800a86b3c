// Package system holds what the command line asks of the operating system
// beyond the standard library: locks, signals, sessions and the process tree.
// Each function has one contract, and a body for each system.
package system

import (
	"fmt"
	"os"
)

// process is what is known of a live process.
type process struct {
	pid, parent int
	born        int64 // in the system's own unit
}

// name differs from that of any other process that has had, or will have, the id.
func (p process) name() string { return fmt.Sprintf("%d-%d", p.pid, p.born) }

// Parent names the process that started this one, alike for all its children.
// It is "" if that cannot be found out.
func Parent() string {
	parent, err := lookUp(os.Getppid())
	if err != nil {
		return ""
	}
	return parent.name()
}

// SameFile reports whether both paths exist and lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
