package sandbox

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// broker answers the system calls of one command. The caller can change its
// memory and descriptors meanwhile, so what must be enforced is never let
// through after a look at those: the broker does it itself.
type broker struct {
	*Box
	*listener
	*layout

	// These belong to the listener's goroutine.
	glance
	inspector uint32 // the thread that last went through other programs' descriptors

	connects   atomic.Int32 // how many are under way
	lastServer atomic.Int64 // the process whose Unix socket was last connected to
}

func (b *broker) answer(c call) {
	if f, found := fileCalls[c.number]; found {
		b.watchFile(c, f)
		return
	}
	switch c.number {
	case unix.SYS_CHDIR, unix.SYS_FCHDIR:
		b.thread = 0
		b.proceed(c)
	case unix.SYS_CONNECT:
		b.startConnect(c)
	case unix.SYS_BIND:
		b.watchBind(c)
	case unix.SYS_SOCKET:
		b.watchSocket(c)
	case unix.SYS_SENDTO:
		b.watchDatagram(c)
	case unix.SYS_SENDMSG, unix.SYS_SENDMMSG:
		b.proceedWithNetwork(c, unix.EOPNOTSUPP)
	case unix.SYS_SETSOCKOPT:
		b.proceedWithNetwork(c, unix.EPERM)
	case unix.SYS_IOCTL:
		b.watchControlOfFile(c)
	default:
		b.watchProcess(c, processCalls[c.number])
	}
}

// watchControlOfFile is for the requests of ioctl that type into a terminal, or set flags as chattr does.
func (b *broker) watchControlOfFile(c call) {
	if uint32(c.args[1]) != unix.TIOCSTI {
		b.watchFile(c, fileCall{effect: changesAttributes, paths: ofOpenFile})
		return
	}
	b.add(Refusal{Kind: Other, Target: "typing into its own terminal (TIOCSTI)"})
	b.finish(c, unix.EPERM)
}
