package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// listener takes the system calls that one parent's filter holds up, and hands them to the broker of that
// parent's command. A parent starts a further command only once all processes of the last have ended.
type listener struct {
	broker     atomic.Pointer[broker] // nil before the first command
	connecting sync.WaitGroup

	// These belong to serve.
	fd         uintptr
	pathBuffer [unix.PathMax]byte
}

// reply is struct seccomp_notif_resp.
type reply struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// serve takes the filter's descriptor from the link, and returns once no process has the filter any more.
func (l *listener) serve(link *os.File) {
	files, err := receive(link)
	link.Close()
	if err != nil {
		return // the parent is gone
	}
	l.fd = uintptr(files[0])
	defer unix.Close(files[0])
	defer l.connecting.Wait()
	// The caller hands over its processor, which saves two wake-ups a call.
	_ = unix.IoctlSetInt(files[0], unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for c := new(call); l.next(c); {
		if b := l.broker.Load(); b != nil {
			b.answer(*c)
		} else {
			l.finish(*c, unix.EPERM)
		}
	}
}

// receiveEnds is false before Linux 6.11, where a receive goes on waiting when the last process has ended.
var receiveEnds = sync.OnceValue(func() bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // an unknown version counts as old
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return major > 6 || major == 6 && minor >= 11
})

// next waits for a call, and reports false once none can come.
func (l *listener) next(c *call) bool {
	for waits := receiveEnds(); ; waits = false {
		if !waits {
			events := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}}
			_, _ = unix.Poll(events, -1) // one that is interrupted has no events
			if events[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
				return false
			}
			if events[0].Revents&unix.POLLIN == 0 {
				continue
			}
		}
		*c = call{}
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(c)) == nil { // it fails if the caller was interrupted
			return true
		}
	}
}

// proceed lets the kernel make the call.
func (l *listener) proceed(c call) {
	l.send(reply{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// finish ends the call with the error, or with the result 0.
func (l *listener) finish(c call, err error) {
	errno, ok := errors.AsType[unix.Errno](err)
	if err != nil && !ok {
		errno = unix.EACCES
	}
	l.send(reply{id: c.id, errno: -int32(errno)})
}

// finishWith ends the call with the error or, without one, gives it the descriptor,
// which it closes here. Of the flags, O_CLOEXEC counts.
func (l *listener) finishWith(c call, fd, flags int, err error) {
	if err == nil {
		defer unix.Close(fd)
		request := struct { // seccomp_notif_addfd
			id                            uint64
			flags, source, _, targetFlags uint32
		}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), targetFlags: uint32(flags & unix.O_CLOEXEC)}
		err = l.uninterrupted(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
	}
	if err != nil {
		l.finish(c, err)
	}
}

// uninterrupted makes a request with all signals blocked. One that came while a descriptor
// is being added would leave the call answered, but without it.
func (l *listener) uninterrupted(request uintptr, argument unsafe.Pointer) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, before unix.Sigset_t
	all.Val[0] = ^all.Val[0]
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &before)  // it fails only for a wrong first argument
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil) //nolint:errcheck // likewise
	return l.ioctl(request, argument)
}

func (l *listener) send(r reply) {
	for errors.Is(l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)), unix.EINTR) {
		continue // any other failure means that the caller is dead
	}
}

func (l *listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, l.fd, request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
