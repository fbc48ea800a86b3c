//go:build unix

package editortest

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// Alive reports whether the process runs; a zombie does not. It sends no signal.
func Alive(pid int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); runtime.GOOS == "linux" {
		return err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
	}
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(string(state), "Z")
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
