package sandbox

import (
	"golang.org/x/sys/unix"
)

// socketTypeBits leaves out the flags that go with a socket's type.
const socketTypeBits = 0xf

// rules say which system calls of the room's commands are refused, and which the broker answers.
func (l *layout) rules() []rule {
	rules := []rule{
		when(unix.SYS_IO_URING_SETUP, refuse(unix.ENOSYS)), // its operations pass no filter
		when(unix.SYS_KEYCTL, refuse(unix.ENOSYS)),         // the user's keyring
		when(unix.SYS_IOCTL, l.brokered(unix.EPERM), is(1, unix.TIOCSTI)),
		// A limit set on another process can kill it.
		when(unix.SYS_PRLIMIT64, allow, is(0, 0)),
		when(unix.SYS_PRLIMIT64, l.brokered(unix.EPERM)),
	}
	rules = append(append(rules, l.truncationRules()...), l.networkRules()...)
	if l.Broker {
		rules = append(append(rules, l.fileRules()...), l.processRules()...)
	}
	return rules
}

// brokered refuses what the broker would decide, if there is none.
func (l *layout) brokered(errno unix.Errno) uint32 {
	if l.Broker {
		return notify
	}
	return refuse(errno)
}

// truncationRules close the ways to empty a file that Landlock does not see before ABI 3.
func (l *layout) truncationRules() []rule {
	if l.Mounts || l.Landlock >= abiTruncate {
		return nil
	}
	rules := []rule{when(unix.SYS_OPENAT2, refuse(unix.ENOSYS)), when(unix.SYS_TRUNCATE, l.brokered(unix.EACCES))}
	for number, call := range fileCalls {
		if call.opensWith() > 0 {
			for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				rules = append(rules, when(number, refuse(unix.EACCES), masked(call.flags, unix.O_TRUNC|unix.O_ACCMODE, unix.O_TRUNC|mode)))
			}
		}
	}
	return rules
}

func (l *layout) fileRules() []rule {
	// Programs then open their new terminal by its name, which the broker sees.
	rules := []rule{when(unix.SYS_IOCTL, refuse(unix.ENOSYS), is(1, unix.TIOCGPTPEER))}
	rules = append(rules, when(unix.SYS_CHDIR, notify), when(unix.SYS_FCHDIR, notify), when(unix.SYS_IOCTL, notify, is(1, unix.FS_IOC_SETFLAGS)))
	for number, call := range fileCalls {
		first := call.paths[0]
		switch {
		case call.opensWith() > 0:
			rules = append(rules, when(number, allow, hasAny(call.flags, unix.O_PATH)), when(number, notify, hasAny(call.flags, writeFlags)))
			// Programs that walk a tree open by the thousand, from a folder's descriptor or without following links.
			byName := []condition{masked(call.flags, unix.O_NOFOLLOW, 0)}
			if first.folder != cwd {
				byName = append(byName, is(first.folder, allBits&unix.AT_FDCWD))
			}
			if l.AllReads {
				byName = nil
			}
			rules = append(rules, when(number, notify, byName...))
		case l.Mounts && call.effect == changesAttributes && first.path == byDescriptor: // a read-only mount refuses these
		case l.Mounts && number == unix.SYS_UTIMENSAT:
			rules = append(rules, when(number, notify, hasAny(first.path, allBits)))
		default:
			rules = append(rules, when(number, notify))
		}
	}
	return rules
}

// processRules show the broker each call that acts on another process.
func (l *layout) processRules() []rule {
	// Go's runtime keeps sending itself this signal, which is ignored by default.
	rules := []rule{when(unix.SYS_TGKILL, allow, is(2, uint32(unix.SIGURG)))}
	for number := range processCalls {
		switch number {
		case unix.SYS_PTRACE:
			rules = append(rules, when(number, notify, is(0, unix.PTRACE_ATTACH)), when(number, notify, is(0, unix.PTRACE_SEIZE)))
		case unix.SYS_FCNTL:
			rules = append(rules, when(number, notify, is(1, unix.F_SETOWN)))
		default:
			rules = append(rules, when(number, notify))
		}
	}
	if l.Landlock < abiScopes { // these have the kernel signal a process that they name in memory
		const fioSetOwner = 0x8901
		rules = append(rules, when(unix.SYS_FCNTL, refuse(unix.EPERM), is(1, unix.F_SETOWN_EX)),
			when(unix.SYS_IOCTL, refuse(unix.EPERM), is(1, fioSetOwner)), when(unix.SYS_IOCTL, refuse(unix.EPERM), is(1, unix.SIOCSPGRP)))
	}
	return rules
}

// parentRules stand in for the broker in keeping signals from a command's parent.
func parentRules(parent int) (rules []rule) {
	for _, target := range []int{parent, -parent, -1} {
		for _, number := range []int32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_PIDFD_OPEN} {
			rules = append(rules, when(number, refuse(unix.EPERM), is(0, uint32(target))))
		}
	}
	return rules
}

func (l *layout) networkRules() (rules []rule) {
	if l.Broker {
		// A datagram with an address goes nowhere, but the broker names it.
		rules = append(rules, when(unix.SYS_SOCKET, allow, is(0, unix.AF_UNIX)), when(unix.SYS_SENDTO, notify, hasAny(5, allBits)))
		rules = append(rules, when(unix.SYS_BIND, notify))
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		stream := masked(1, socketTypeBits, unix.SOCK_STREAM)
		rules = append(rules,
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, 0)),
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, unix.IPPROTO_TCP)),
			when(unix.SYS_SOCKET, l.needsNetwork(unix.EACCES), is(0, family)),
		)
	}
	return append(rules,
		when(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)),     // to list the interfaces
		when(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_SOCK_DIAG)), // and the sockets
		when(unix.SYS_SOCKET, refuse(unix.EAFNOSUPPORT)),
		when(unix.SYS_CONNECT, l.needsNetwork(unix.EACCES)),
		// Fast Open connects without connect.
		when(unix.SYS_SENDTO, l.needsNetwork(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMSG, l.needsNetwork(unix.EOPNOTSUPP), hasAny(2, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMMSG, l.needsNetwork(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		// A source route sends packets for loopback to another address first.
		when(unix.SYS_SETSOCKOPT, l.needsNetwork(unix.EPERM), is(1, unix.SOL_IP), is(2, unix.IP_OPTIONS)),
		when(unix.SYS_SETSOCKOPT, l.needsNetwork(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_RTHDR)),
		when(unix.SYS_SETSOCKOPT, l.needsNetwork(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_2292PKTOPTIONS)),
	)
}

// needsNetwork leaves a call to the broker, which knows each command's grant, or else goes by the room's.
func (l *layout) needsNetwork(errno unix.Errno) uint32 {
	if l.Network {
		return allow
	}
	return l.brokered(errno)
}
