package runner

import "golang.org/x/sys/unix"

const getTermios, setTermios, setTermiosAndFlush = unix.TIOCGETA, unix.TIOCSETA, unix.TIOCSETAF

const unreadBytes = 0x4004667f // FIONREAD, which x/sys lacks here
