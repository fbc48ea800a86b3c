package sandbox

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// broker answers the system calls that one command's filter holds up. The
// caller can change its memory and descriptors meanwhile, so what must be
// enforced is never let through after a look: the broker does it itself.
type broker struct {
	*Box
	filter
	listener uintptr

	// These belong to serve.
	pathBuffer [unix.PathMax]byte
	folders    map[string]string // their paths without links
	premade    []string          // granted folders that it may still believe to be missing
	inspector  uint32            // the thread that last went through other programs' descriptors

	connecting sync.WaitGroup
	connects   atomic.Int32 // how many are under way
	lastServer atomic.Int64 // the process whose Unix socket was last connected to
}

// reply is struct seccomp_notif_resp.
type reply struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// serve takes the filter's listener from the link, and returns once no process has the filter any more.
func (b *broker) serve(link *os.File) {
	files, err := receive(link)
	link.Close()
	if err != nil {
		return // the command was not started
	}
	b.listener = uintptr(files[0])
	defer unix.Close(files[0])
	defer b.connecting.Wait()
	// The caller hands over its processor, which saves two wake-ups a call.
	_ = unix.IoctlSetInt(files[0], unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	// Before Linux 6.11, a receive would not return when the last process ends.
	for events := []unix.PollFd{{Fd: int32(files[0]), Events: unix.POLLIN}}; events[0].Revents&^(unix.POLLIN|unix.POLLERR) == 0; {
		var c call
		// A poll fails when it is interrupted, and a receive when the caller was.
		if _, err := unix.Poll(events, -1); err == nil && events[0].Revents&unix.POLLIN != 0 &&
			b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c)) == nil {
			b.answer(c)
		}
	}
}

func (b *broker) answer(c call) {
	if f, found := fileCalls[c.number]; found {
		b.watchFile(c, f)
		return
	}
	switch c.number {
	case unix.SYS_CONNECT:
		b.startConnect(c)
	case unix.SYS_SOCKET:
		b.giveMuteSocket(c)
	case unix.SYS_SENDTO:
		b.watchDatagram(c)
	case unix.SYS_IOCTL:
		b.add(Refusal{Kind: Other, Target: "typing into its own terminal (TIOCSTI)"})
		b.finish(c, unix.EPERM)
	default:
		b.watchProcess(c, processCalls[c.number])
	}
}

// proceed lets the kernel make the call.
func (b *broker) proceed(c call) {
	b.send(reply{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// finish ends the call with the error, or with the result 0.
func (b *broker) finish(c call, err error) {
	errno, ok := errors.AsType[unix.Errno](err)
	if err != nil && !ok {
		errno = unix.EACCES
	}
	b.send(reply{id: c.id, errno: -int32(errno)})
}

// finishWith ends the call with the error or, without one, gives it the descriptor,
// which it closes here. Of the flags, O_CLOEXEC counts.
func (b *broker) finishWith(c call, fd, flags int, err error) {
	if err == nil {
		defer unix.Close(fd)
		request := struct { // seccomp_notif_addfd
			id                            uint64
			flags, source, _, targetFlags uint32
		}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), targetFlags: uint32(flags & unix.O_CLOEXEC)}
		err = b.uninterrupted(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
	}
	if err != nil {
		b.finish(c, err)
	}
}

// uninterrupted makes a request with all signals blocked. One that came while a descriptor
// is being added would leave the call answered, but without it.
func (b *broker) uninterrupted(request uintptr, argument unsafe.Pointer) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = ^all.Val[0]
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before)  // it fails only for a wrong first argument
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck // likewise
	return b.ioctl(request, argument)
}

func (b *broker) send(r reply) {
	for errors.Is(b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)), unix.EINTR) {
		continue // any other failure means that the caller is dead
	}
}

func (b *broker) ioctl(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, b.listener, request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
