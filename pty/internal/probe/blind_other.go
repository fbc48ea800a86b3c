//go:build !linux

package probe

import (
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

// macOS and Windows show what a process waits for only to a debugger, so the
// terminal's modes and its text decide there.

// cpuTime needs cgo on macOS, and is too coarse on Windows to prove that nothing has run.
func cpuTime([]proc.Process) (time.Duration, bool) { return 0, false }

func waitsOf(proc.Process) []wait { return nil }

// HasBlockedReader cannot be asked of these terminals.
func HasBlockedReader(string) (blocked, known bool) { return false, false }

func terminalPath(int) string { return "" }

func watchesFiles(int) bool { return false }
