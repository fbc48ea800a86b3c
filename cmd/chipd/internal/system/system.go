// Package system holds what the command line asks of the operating system
// beyond the standard library: signals, sessions and the process tree.
// Each function has one contract, and a body for each system.
package system

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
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

// SameFile reports whether both paths exist and lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Self returns a command that runs this program's file. On Linux that is this very
// program, even if an upgrade has replaced or removed the file.
func Self(args ...string) (*exec.Cmd, error) {
	const running = "/proc/self/exe"
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	if runtime.GOOS == "linux" && !SameFile(path, running) {
		cmd.Path = running // not always, as "ps" then calls it "exe"
	}
	return cmd, nil
}
