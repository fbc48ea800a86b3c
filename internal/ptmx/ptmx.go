//go:build unix

// Package ptmx opens pseudo-terminals.
//
// creack/pty 1.1.24 is not fit for that in a server. It hands the kernel an address on the
// goroutine's stack as an integer, so if the stack moves just then, the terminal's name is
// lost. On Linux it then opens /dev/pts/0, which is someone else's.
package ptmx

import (
	"os"

	"golang.org/x/sys/unix"
)

const path = "/dev/ptmx"

// Open returns the two ends of a new terminal. Ours does not block.
func Open() (ours, theirs *os.File, err error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	name, err := unlock(fd)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err == nil {
		theirs, err = os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		unix.Close(fd)
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), path), theirs, nil
}
