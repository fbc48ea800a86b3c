package seccomp

import (
	"errors"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Install filters the calls of this thread, and of the processes that it starts.
// The goroutine must stay locked to the thread, which must have given up new privileges.
// Unless link is NoLink, the filter's listener is sent through that socket, with one byte.
func Install(filter []byte, link int) error {
	if link == NoLink {
		_, err := install(filter, 0)
		return err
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
