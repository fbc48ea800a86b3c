package ptmx

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// unlock lets the terminal's other end be opened, and returns its path.
func unlock(fd int) (name string, err error) {
	var text [128]byte // the size that the request's number encodes
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), unix.TIOCPTYGNAME, uintptr(unsafe.Pointer(&text))); errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(text[:]), errors.Join(unix.IoctlSetInt(fd, unix.TIOCPTYGRANT, 0), unix.IoctlSetInt(fd, unix.TIOCPTYUNLK, 0))
}
