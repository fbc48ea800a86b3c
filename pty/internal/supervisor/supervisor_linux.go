package supervisor

import (
	"errors"
	"math"
	"syscall"
	"unsafe"
)

// From linux/prctl.h and linux/close_range.h; x/sys would be a heavy import.
const (
	prSetChildSubreaper = 36
	sysCloseRange       = 436
	closeRangeCloexec   = 4
)

// Executable names the running program, even after an upgrade replaced its file.
func Executable() (string, error) { return "/proc/self/exe", nil }

// withstand ignores the signals in this process only. It does so behind the
// runtime's back, which therefore still resets them for a child. signal.Ignore
// would pass to the command, and the threads of signal.Notify would add a tenth
// to the time of a quick one.
func withstand(signals ...syscall.Signal) {
	const ignore, maskSize = 1, 8
	action := [4]uint64{ignore} // struct sigaction
	for _, signal := range signals {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
}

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
