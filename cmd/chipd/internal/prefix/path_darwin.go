package prefix

import (
	"bytes"
	"syscall"
	"unsafe"
)

// pathOf returns the path of an open file, or "".
func pathOf(fd int) string {
	var path [1024]byte
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETPATH, uintptr(unsafe.Pointer(&path))) // it stays empty
	return string(bytes.TrimRight(path[:], "\x00"))
}
