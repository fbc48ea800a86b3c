package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/paths"
)

// lookupServices are sockets that the C library tries, and does without.
var lookupServices = []string{"/run/nscd", "/run/systemd", "/var/lib/sss", "/run/avahi-daemon"}

// withUnixSocket calls use with a name for the socket at an address, if the
// command may reach that: one of its chat, or one in a place where it may reach any.
func (b *broker) withUnixSocket(c call, address []byte, use func(name string) error) error {
	if address[0] == 0 { // an abstract name
		refusal := Refusal{Kind: Network, Target: "@" + string(bytes.Trim(address, "\x00"))}
		if err := b.checkServers(c, refusal, func(s boundSocket) bool { return bytes.Equal(s.name, address) }); err != nil {
			return err
		}
		return use("@" + string(address[1:]))
	}
	pinned, target, err := pin(c.absolute(unix.AT_FDCWD, unix.ByteSliceToString(address)), 0)
	if err != nil {
		return err
	}
	defer unix.Close(pinned)
	if err := b.checkSocketFile(c, pinned, target); err != nil {
		return err
	}
	return use(descriptorPath(pinned))
}

func (b *broker) checkSocketFile(c call, pinned int, target string) error {
	p := b.Profile
	var stat unix.Stat_t
	if err := unix.Fstat(pinned, &stat); err != nil {
		return err
	}
	refusal := Refusal{Write, target, p.needToConnect(target)}
	// The kernel gives part of the inode only, and a device that on some file systems is not stat's.
	isThere := func(s boundSocket) bool { return s.file == uint32(stat.Ino) }
	switch {
	case p.opensSocket(target):
		// A command can move or link another program's socket to here, but that keeps the name with which it was made.
		err := b.checkServers(c, refusal, func(s boundSocket) bool {
			made := filepath.Clean(unix.ByteSliceToString(s.name))
			return isThere(s) && !slices.Contains(p.granted, target) && p.wasElsewhere(made, target)
		})
		if errors.Is(err, errNoServer) {
			return nil // it was made here, or in a container whose sockets are not listed
		}
		return err
	case paths.InsideAny(target, lookupServices):
		return unix.EACCES
	case p.mayWrite(target):
		return b.checkServers(c, refusal, isThere)
	}
	b.add(refusal)
	return unix.EACCES
}

// opensSocket reports whether a socket may be reached whoever serves it: one in the
// workspace, or one that was granted by name, since a service does more than a file.
func (p *Profile) opensSocket(path string) bool {
	named := paths.InsideAny(path, p.folders) || slices.Contains(p.granted, path) || paths.InsideAny(path, p.services)
	return named && !paths.InsideAny(path, p.hidden)
}

// wasElsewhere reports whether the name with which a socket was made tells that a command may have brought it to its path.
func (p *Profile) wasElsewhere(made, path string) bool {
	if filepath.IsAbs(made) {
		return p.mayWrite(made) && !p.opensSocket(made)
	}
	return filepath.Base(made) != filepath.Base(path)
}

const errNoServer = unix.ECONNREFUSED

// checkServers fails unless there is a socket at an address, and each that may be there is the chat's own.
func (b *broker) checkServers(c call, refusal Refusal, isThere func(boundSocket) bool) error {
	sockets, err := boundSockets()
	sockets = slices.DeleteFunc(sockets, func(s boundSocket) bool { return !isThere(s) })
	if err == nil && len(sockets) == 0 {
		return errNoServer
	}
	isForeign := func(s boundSocket) bool {
		server := b.findProcess(c, holdsSocket(fmt.Sprint(s.inode)), int(b.lastServer.Load()))
		b.lastServer.Store(int64(server))
		return server == 0
	}
	if err != nil || slices.ContainsFunc(sockets, isForeign) {
		b.add(refusal)
		return unix.EACCES
	}
	return nil
}

// boundSocket is a Unix socket that can be connected to.
type boundSocket struct {
	inode uint32
	name  []byte
	file  uint32 // the inode of its file; 0 if it has none
}

// boundSockets asks the kernel, as described in sock_diag(7). A probing connection would reach the server.
func boundSockets() (sockets []boundSocket, err error) {
	const (
		established     = 1
		showNameAndFile = 1 | 2
	)
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	request := struct {
		unix.NlMsghdr
		Family, States, Inode, Show uint32
		Cookie                      [2]uint32
	}{Family: unix.AF_UNIX, States: allBits, Show: showNameAndFile}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	encoded, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	if _, err := unix.Write(fd, encoded); err != nil {
		return nil, err
	}
	for {
		buffer := make([]byte, 32<<10)
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, m := range messages {
			switch {
			case m.Header.Type == unix.SOCK_DIAG_BY_FAMILY:
				// An accepted connection has the name of its server. A server of datagrams counts as connected once it has a client.
				if kind, state := m.Data[1], m.Data[2]; kind == unix.SOCK_DGRAM || state != established {
					sockets = append(sockets, parseSocket(m.Data))
				}
			case binary.NativeEndian.Uint32(m.Data) != 0: // the end, or an error, begins with a negative errno
				return nil, unix.Errno(-int32(binary.NativeEndian.Uint32(m.Data)))
			default:
				return sockets, nil
			}
		}
	}
}

// parseSocket reads a struct unix_diag_msg, and the attributes after it.
func parseSocket(data []byte) boundSocket {
	const inodeOffset, size, nameAttribute, fileAttribute = 4, 16, 0, 1
	s := boundSocket{inode: binary.NativeEndian.Uint32(data[inodeOffset:])}
	for data = data[size:]; len(data) >= unix.SizeofNlAttr; {
		length := int(binary.NativeEndian.Uint16(data))
		switch value := data[unix.SizeofNlAttr:length]; binary.NativeEndian.Uint16(data[2:]) {
		case nameAttribute:
			s.name = value
		case fileAttribute:
			s.file = binary.NativeEndian.Uint32(value)
		}
		data = data[min(len(data), (length+unix.NLA_ALIGNTO-1)&^(unix.NLA_ALIGNTO-1)):]
	}
	return s
}
