package pty

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// readAvailable reads from a descriptor that does not block.
//
// It does not tell the scheduler of the call. A terminal's read often pauses
// some microseconds for a kernel worker, and the scheduler would answer each
// pause by waking another thread.
func readAvailable(fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall(unix.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
