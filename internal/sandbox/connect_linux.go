package sandbox

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

const (
	// maxConnects is how many connections of one command may be under way.
	// Each can block a thread; further ones fail with EAGAIN.
	maxConnects = 256
	maxAddress  = 128 // the size of struct sockaddr_storage
	dnsPort     = 53
)

// lookupServices are sockets that the C library tries, and does without.
var lookupServices = []string{"/run/nscd", "/run/systemd", "/var/lib/sss", "/run/avahi-daemon"}

// startConnect does not block, since whoever must accept may need the broker first.
func (b *broker) startConnect(c call) {
	if b.connects.Load() >= maxConnects {
		b.finish(c, unix.EAGAIN)
		return
	}
	b.connects.Add(1)
	b.connecting.Go(func() {
		defer b.connects.Add(-1)
		b.finish(c, b.connect(c))
	})
}

// connect connects the caller's socket, if the profile allows the address.
func (b *broker) connect(c call) error {
	socket, err := c.copyDescriptor(int(int32(c.args[0])))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	address := c.readAddress(1)
	// Had the caller died, its id could be a stranger's by now.
	if err := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)); err != nil {
		return err
	}
	if len(address) <= 2 {
		return unix.EINVAL
	}
	switch binary.NativeEndian.Uint16(address) {
	case unix.AF_UNIX:
		return b.connectUnix(c, socket, address[2:])
	case unix.AF_UNSPEC: // which disconnects
	default:
		if err := b.checkInternet(address); err != nil {
			return err
		}
	}
	_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
	if errno != 0 {
		return errno
	}
	return nil
}

// checkInternet reports an address that the profile does not allow. A name
// server on loopback counts as outside, since it passes queries on.
func (b *broker) checkInternet(address []byte) error {
	to, ok := parseInternet(address)
	if !ok {
		return unix.EAFNOSUPPORT
	}
	local := to.Addr().IsLoopback() || to.Addr().IsUnspecified()
	if b.profile.network || local && to.Port() != dnsPort {
		return nil
	}
	target := to.String()
	if to.Port() == dnsPort {
		target += " (DNS)"
	}
	b.add(Refusal{Kind: Network, Target: target, Need: Network})
	return unix.EACCES
}

func parseInternet(address []byte) (to netip.AddrPort, ok bool) {
	var host netip.Addr
	switch {
	case len(address) >= 8 && binary.NativeEndian.Uint16(address) == unix.AF_INET:
		host = netip.AddrFrom4([4]byte(address[4:8]))
	case len(address) >= 24 && binary.NativeEndian.Uint16(address) == unix.AF_INET6:
		host = netip.AddrFrom16([16]byte(address[8:24])).Unmap()
	default:
		return to, false
	}
	return netip.AddrPortFrom(host, binary.BigEndian.Uint16(address[2:])), true
}

func (b *broker) connectUnix(c call, socket int, name []byte) error {
	if name[0] == 0 {
		// An abstract name says nothing of whose socket it is.
		b.add(Refusal{Kind: Network, Target: "@" + string(bytes.Trim(name, "\x00"))})
		return unix.EACCES
	}
	path, err := c.absolute(unix.AT_FDCWD, name)
	if err != nil {
		return err
	}
	pinned, target, err := pin(path)
	if err != nil {
		return err
	}
	defer unix.Close(pinned)
	if b.profile.mayConnect(target) {
		return unix.Connect(socket, &unix.SockaddrUnix{Name: descriptorPath(pinned)})
	}
	if !paths.InsideAny(target, lookupServices) {
		b.add(b.refusedWrite(target, target))
	}
	return unix.EACCES
}

// mayConnect allows the Unix sockets in the command's own folders. Another one
// must be granted by name, since a service does more than a file.
func (p *Profile) mayConnect(socket string) bool {
	own := paths.Inside(socket, p.workspace) || paths.Inside(socket, p.temp)
	return (own || slices.Contains(p.granted, socket)) && !paths.InsideAny(socket, p.hidden)
}

// giveMuteSocket answers a request for a datagram socket with one that cannot
// send, for good. No filter could see where each datagram goes; but many
// programs open such a socket only to ask about addresses, and fail without it.
func (b *broker) giveMuteSocket(c call) {
	kind := int(c.args[1])
	socket, err := unix.Socket(int(c.args[0]), unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|kind&unix.SOCK_NONBLOCK, unix.IPPROTO_UDP)
	if err != nil {
		b.finish(c, err)
		return
	}
	defer unix.Close(socket)
	_ = unix.Shutdown(socket, unix.SHUT_WR) // it takes effect, yet fails with ENOTCONN; the self-test makes sure
	b.finishWith(c, socket, kind&unix.SOCK_CLOEXEC)
}

// watchDatagram only reports; it is the socket that is mute.
func (b *broker) watchDatagram(c call) {
	_ = b.checkInternet(c.readAddress(4))
	b.proceed(c)
}

// readAddress reads the socket address at an argument, whose length is the next.
func (c call) readAddress(arg int) []byte {
	return c.read(c.args[arg], make([]byte, min(uint32(c.args[arg+1]), maxAddress)))
}

func (c call) copyDescriptor(fd int) (int, error) {
	const pidfdThread = unix.O_EXCL
	thread, err := unix.PidfdOpen(int(c.thread), pidfdThread)
	if err != nil {
		return 0, err
	}
	defer unix.Close(thread)
	return unix.PidfdGetfd(thread, fd, 0)
}
