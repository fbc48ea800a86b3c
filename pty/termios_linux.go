package pty

import "golang.org/x/sys/unix"

const (
	getTermios  = unix.TCGETS
	setTermios  = unix.TCSETS
	unreadBytes = unix.TIOCINQ
	maxLine     = 4000 // in line mode the kernel drops what follows 4,095 bytes
)

func disableSuspend(modes *unix.Termios) { modes.Cc[unix.VSUSP] = 0 }
