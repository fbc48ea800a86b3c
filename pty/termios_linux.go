package pty

import "golang.org/x/sys/unix"

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	disabled   = 0    // _POSIX_VDISABLE
	maxLine    = 4000 // in line mode the kernel drops what follows 4,095 bytes
)
