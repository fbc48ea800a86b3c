//go:build unix

package editortest

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/procfs"
)

// Alive reports whether the process runs; a zombie does not. It sends no signal.
func Alive(pid int) bool {
	if runtime.GOOS == "linux" {
		stat, found := procfs.ReadStat(pid)
		return found && !stat.Ended()
	}
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(string(state), "Z")
}

// Freeze stops a process that the test started, and returns once the signal has taken hold.
func Freeze(t testing.TB, pid int) {
	t.Helper()
	require.Greater(t, pid, 1)
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	require.Eventually(t, func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return bytes.HasPrefix(bytes.TrimSpace(state), []byte("T"))
	}, Patience, 10*time.Millisecond)
}

// Portable reports whether chipd does without what only Linux has.
func Portable() bool { return runtime.GOOS != "linux" || os.Getenv("CHIPD_PORTABLE") == "1" }

// NeedsLinux skips a test of what Portable does without.
func NeedsLinux(t testing.TB, reason string) {
	t.Helper()
	if Portable() {
		t.Skip("only on Linux: ", reason)
	}
}
