package prefix

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pathOf returns the path of an open file, or "".
func pathOf(fd int) string {
	var path [unix.PathMax]byte
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETPATH, uintptr(unsafe.Pointer(&path))) // it stays empty
	return unix.ByteSliceToString(path[:])
}
