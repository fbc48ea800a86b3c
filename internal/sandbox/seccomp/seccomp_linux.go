// Package seccomp installs a filter of system calls on Linux. It stands apart from
// the sandbox so that a supervisor can use it before larger packages are initialised.
package seccomp

import (
	"errors"
	"io"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offer writes a filter to a Unix socket, for Adopt at its other end.
// If it is to have a listener, that comes back through the socket, with one byte.
func Offer(link io.Writer, filter []byte, withListener bool) error {
	header := []byte{0, byte(len(filter) >> 8), byte(len(filter))}
	if withListener {
		header[0] = 1
	}
	_, err := link.Write(append(header, filter...))
	return err
}

// Adopt is Install for the filter that is offered on a link. It closes the link.
func Adopt(link int) error {
	defer syscall.Close(link)
	header, err := receive(link, 3)
	if err != nil {
		return err
	}
	filter, err := receive(link, int(header[1])<<8|int(header[2]))
	if err != nil {
		return err
	}
	if header[0] == 0 {
		return Install(filter)
	}
	// A signal must not restart a call that the broker has begun to make. Linux has that flag since 5.19.
	listener, err := install(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		listener, err = install(filter, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	if err != nil {
		return err
	}
	defer syscall.Close(listener)
	return syscall.Sendmsg(link, []byte{0}, syscall.UnixRights(listener), nil, 0)
}

func receive(link, size int) ([]byte, error) {
	data := make([]byte, size)
	n, _, err := syscall.Recvfrom(link, data, syscall.MSG_WAITALL)
	if err == nil && n < size {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

// Install filters the calls of this thread, and of the processes that it starts.
// The goroutine must stay locked to the thread, which must have given up new privileges.
func Install(filter []byte) error {
	_, err := install(filter, 0)
	return err
}

func install(filter []byte, flags uintptr) (listener int, err error) {
	program := unix.SockFprog{Len: uint16(len(filter) / unix.SizeofSockFilter), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
	// Older kernels would otherwise slow the process down to guard it against speculation.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
