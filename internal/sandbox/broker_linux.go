package sandbox

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// broker answers the system calls that one command's filter holds up. The
// caller can change its memory and descriptors meanwhile, so what must be
// enforced is never let through after a look: the broker does it itself.
type broker struct {
	listener  *os.File
	profile   *Profile
	protected []string // what the mounts make read-only
	*recorder

	// These belong to serve.
	pathBuffer [unix.PathMax]byte
	folders    map[string]string // their paths without links

	connecting sync.WaitGroup
	connects   atomic.Int32 // how many are under way
}

// call is struct seccomp_notif.
type call struct {
	id     uint64
	thread uint32
	_      uint32
	number int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// reply is struct seccomp_notif_resp.
type reply struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// serve returns once no process has the filter any more.
func (b *broker) serve() {
	defer b.listener.Close()
	defer b.connecting.Wait()
	b.folders = map[string]string{}
	// The caller hands over its processor, which saves two wake-ups a call.
	_ = unix.IoctlSetInt(int(b.listener.Fd()), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		var c call
		err := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c))
		switch {
		case err == nil:
			b.answer(c)
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.ENOENT) && !b.unused(): // a signal has interrupted the caller
		default:
			return
		}
	}
}

func (b *broker) answer(c call) {
	switch c.number {
	case unix.SYS_CONNECT:
		b.startConnect(c)
	case unix.SYS_SOCKET:
		b.giveMuteSocket(c)
	case unix.SYS_SENDTO:
		b.watchDatagram(c)
	default:
		b.watchWrite(c)
	}
}

// add keeps a refusal, unless its target is known or its kind is at the limit.
func (r *recorder) add(refusal Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	alike := 0
	for _, earlier := range r.blocked {
		if earlier.Target == refusal.Target {
			return
		}
		if earlier.Kind == refusal.Kind {
			alike++
		}
	}
	if alike < maxRefusals {
		r.blocked = append(r.blocked, refusal)
	}
}

func (b *broker) unused() bool {
	fds := []unix.PollFd{{Fd: int32(b.listener.Fd()), Events: unix.POLLIN}}
	_, _ = unix.Poll(fds, 0) // the next receive leads here again
	return fds[0].Revents&unix.POLLHUP != 0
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

// finishWith ends the call with a copy of the descriptor as its result. The flags are O_CLOEXEC or none.
func (b *broker) finishWith(c call, fd, flags int) {
	request := struct { // seccomp_notif_addfd
		id                            uint64
		flags, source, _, targetFlags uint32
	}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), targetFlags: uint32(flags)}
	if err := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request)); err != nil {
		b.finish(c, err)
	}
}

func (b *broker) send(r reply) {
	for errors.Is(b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)), unix.EINTR) {
		continue // any other failure means that the caller is dead
	}
}

func (b *broker) ioctl(request uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, b.listener.Fd(), request, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}

// read fills as much of buf as it can from the caller's memory.
func (c call) read(address uint64, buf []byte) []byte {
	if len(buf) == 0 {
		return nil
	}
	local := unix.Iovec{Base: &buf[0]}
	local.SetLen(len(buf))
	n, _ := unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buf)}}, 0)
	return buf[:max(n, 0)]
}

// absolute returns a path of the caller's, relative to its descriptor of a
// folder or AT_FDCWD, as one that holds here too. It is not cleaned, since ".."
// may follow a link.
func (c call) absolute(folder int32, path []byte) (string, error) {
	path, _, _ = bytes.Cut(path, []byte{0})
	if len(path) == 0 {
		return "", unix.ENOENT
	}
	if path[0] == '/' {
		return string(path), nil
	}
	link := "/cwd"
	if folder != unix.AT_FDCWD {
		link = "/fd/" + strconv.Itoa(int(folder))
	}
	base, err := os.Readlink("/proc/" + strconv.Itoa(int(c.thread)) + link)
	return base + "/" + string(path), err
}

// pin returns a descriptor of what a path leads to, and that thing's own path.
// It follows no link of /proc, which could lead to where paths mean something else.
func pin(path string) (fd int, target string, err error) {
	fd, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS})
	if err != nil {
		return 0, "", err
	}
	target, err = os.Readlink(descriptorPath(fd))
	if err != nil {
		unix.Close(fd)
	}
	return fd, target, err
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
