package supervisor

import (
	"errors"
	"math"
	"syscall"
)

// From linux/prctl.h and linux/close_range.h; x/sys would be a heavy import.
const (
	prSetChildSubreaper = 36
	sysCloseRange       = 436
	closeRangeCloexec   = 4
)

// Executable names the running program, even after an upgrade replaced its file.
func Executable() (string, error) { return "/proc/self/exe", nil }

// prepare makes every orphan of the command a child of this process, and keeps
// from it the descriptors that the server inherited from its editor.
func prepare() error {
	_, _, _ = syscall.RawSyscall(sysCloseRange, linkDescriptor, math.MaxUint32, closeRangeCloexec) // since Linux 5.11
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0); errno != 0 {
		return errno
	}
	return nil
}

// alone reports whether no process of the command remains.
func alone() bool {
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
	}
}

// awaitOrphans has nothing to wait for: a subreaper without children has no descendants.
func awaitOrphans() {}
