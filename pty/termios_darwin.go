package pty

import "golang.org/x/sys/unix"

const (
	getTermios  = unix.TIOCGETA
	setTermios  = unix.TIOCSETA
	unreadBytes = 0x4004667f // FIONREAD, which x/sys lacks here
	maxLine     = 1000       // MAX_CANON is 1,024
)

// disableSuspend also turns off Ctrl-Y, the delayed form.
func disableSuspend(modes *unix.Termios) { modes.Cc[unix.VSUSP], modes.Cc[unix.VDSUSP] = 0xff, 0xff }
