package sandbox

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// maxConnects is how many connections of one command may be under way.
	// Each can block a thread; further ones fail with EAGAIN.
	maxConnects = 256
	maxAddress  = 128 // the size of struct sockaddr_storage
	dnsPort     = 53
)

// startConnect does not block, since whoever must accept may need the broker first.
func (b *broker) startConnect(c call) {
	socket, err := c.copyDescriptor(int(int32(c.args[0])))
	if err != nil {
		b.finish(c, err)
		return
	}
	if b.connects.Load() >= maxConnects {
		unix.Close(socket)
		b.finish(c, unix.EAGAIN)
		return
	}
	b.connects.Add(1)
	b.connecting.Go(func() {
		defer b.connects.Add(-1)
		err := b.connect(c, socket)
		unix.Close(socket)
		b.finish(c, err)
	})
}

// connect connects a copy of the caller's socket, if the profile allows the address.
func (b *broker) connect(c call, socket int) error {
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
		return b.withUnixSocket(c, address[2:], func(name string) error { return unix.Connect(socket, &unix.SockaddrUnix{Name: name}) })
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
	if b.Profile.network || local && to.Port() != dnsPort {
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

// proceedWithNetwork ends the call with the error, unless the command has the network.
func (b *broker) proceedWithNetwork(c call, err error) {
	if b.Profile.network {
		b.proceed(c)
	} else {
		b.finish(c, err)
	}
}

// watchSocket is for the internet's sockets other than those of TCP.
func (b *broker) watchSocket(c call) {
	if !b.Profile.network && c.args[1]&socketTypeBits == unix.SOCK_DGRAM {
		b.giveMuteSocket(c)
	} else {
		b.proceedWithNetwork(c, unix.EPROTONOSUPPORT)
	}
}

// giveMuteSocket answers a request for a datagram socket with one that cannot
// send, for good. No filter could see where each datagram goes; but many
// programs open such a socket only to ask about addresses, and fail without it.
func (b *broker) giveMuteSocket(c call) {
	kind := int(c.args[1])
	socket, err := unix.Socket(int(c.args[0]), unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|kind&unix.SOCK_NONBLOCK, unix.IPPROTO_UDP)
	if err == nil {
		_ = unix.Shutdown(socket, unix.SHUT_WR) // it takes effect, yet fails with ENOTCONN; the self-test makes sure
	}
	b.finishWith(c, socket, kind, err)
}

// watchDatagram only reports one to the internet, for which the socket is mute.
// Refusing one to a Unix socket stops a mistake, but not a program that races the broker.
func (b *broker) watchDatagram(c call) {
	if c.args[3]&unix.MSG_FASTOPEN != 0 && !b.Profile.network {
		b.finish(c, unix.EOPNOTSUPP)
		return
	}
	address := c.readAddress(4)
	if isUnix(address) {
		if err := b.withUnixSocket(c, address[2:], func(string) error { return nil }); err != nil {
			b.finish(c, err)
			return
		}
	} else if b.checkInternet(address) == nil {
		b.noteMute(c, address)
	}
	b.proceed(c)
}

// watchBind names a socket's file that cannot be made, and a server that could not answer.
func (b *broker) watchBind(c call) {
	address := c.readAddress(1)
	if !isUnix(address) {
		b.noteMute(c, address)
	} else if path := c.locate(c.absolute(unix.AT_FDCWD, unix.ByteSliceToString(address[2:])), false); path != "" && !b.Profile.mayChange(path) {
		b.refuseWrite(c, fileCall{effect: makesSpecial}, []string{path}, []string{path})
		return
	}
	b.proceed(c)
}

// noteMute names the use of an address on this machine, if the call's socket is one from giveMuteSocket.
func (b *broker) noteMute(c call, address []byte) {
	to, ok := parseInternet(address)
	if !ok || b.Profile.network {
		return
	}
	socket, err := c.copyDescriptor(int(int32(c.args[0])))
	if err != nil {
		return
	}
	defer unix.Close(socket)
	if kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); kind == unix.SOCK_DGRAM {
		b.add(Refusal{Kind: Network, Target: "UDP on " + to.Addr().String(), Need: Network})
	}
}

func isUnix(address []byte) bool {
	return len(address) > 2 && binary.NativeEndian.Uint16(address) == unix.AF_UNIX
}

// readAddress reads the socket address at an argument, whose length is the next.
func (c call) readAddress(arg int) []byte {
	return c.read(c.args[arg], make([]byte, min(uint32(c.args[arg+1]), maxAddress)))
}
