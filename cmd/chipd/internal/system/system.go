// Package system holds what the command line asks of the operating system
// beyond the standard library: locks, signals, sessions and the process tree.
// Each function has one contract, and a body for each system.
package system

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// process is what is known of a live process.
type process struct {
	pid, parent int
	born        int64 // in the system's own unit
}

// name differs from that of any other process that has had, or will have, the id.
func (p process) name() string { return fmt.Sprintf("%d-%d", p.pid, p.born) }

// Ancestor names the process so many generations above this one, alike for all
// who ask. It is "" if that cannot be found out.
func Ancestor(generations int) string {
	ancestor := process{parent: os.Getppid()}
	for range generations {
		var err error
		ancestor, err = lookUp(ancestor.parent)
		if err != nil {
			return ""
		}
	}
	return ancestor.name()
}

// ReplaceFile writes a file, whose readers see either all of the old content or all of the new.
func ReplaceFile(path string, data []byte, mode os.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// SameFile reports whether both paths exist and lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// IsLocked reports whether anyone holds the exclusive lock of the file at the path.
func IsLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	shared, err := tryShare(file)
	return err == nil && !shared
}
