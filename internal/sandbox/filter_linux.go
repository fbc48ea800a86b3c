package sandbox

import (
	"golang.org/x/sys/unix"
)

// socketTypeBits leaves out the flags that go with a socket's type.
const socketTypeBits = 0xf

// filter says which system calls of a command are refused, and which the broker answers.
type filter struct {
	Landlock       int // its ABI; 0 without that layer
	Mounts, Broker bool
	Network        bool
	allReads       bool // something hidden lies where only the broker hides it
}

func (f filter) rules() []rule {
	rules := []rule{
		when(unix.SYS_IO_URING_SETUP, refuse(unix.ENOSYS)), // its operations pass no filter
		when(unix.SYS_KEYCTL, refuse(unix.ENOSYS)),         // the user's keyring
		when(unix.SYS_IOCTL, f.brokered(unix.EPERM), is(1, unix.TIOCSTI)),
		// A limit set on another process can kill it.
		when(unix.SYS_PRLIMIT64, allow, is(0, 0)),
		when(unix.SYS_PRLIMIT64, f.brokered(unix.EPERM)),
	}
	rules = append(append(rules, f.truncationRules()...), f.networkRules()...)
	if f.Broker {
		rules = append(append(rules, f.fileRules()...), f.processRules()...)
	}
	return rules
}

// brokered refuses what the broker would decide, if there is none.
func (f filter) brokered(errno unix.Errno) uint32 {
	if f.Broker {
		return notify
	}
	return refuse(errno)
}

// truncationRules close the ways to empty a file that Landlock does not see before ABI 3.
func (f filter) truncationRules() []rule {
	if f.Mounts || f.Landlock >= abiTruncate {
		return nil
	}
	rules := []rule{when(unix.SYS_OPENAT2, refuse(unix.ENOSYS)), when(unix.SYS_TRUNCATE, f.brokered(unix.EACCES))}
	for number, call := range fileCalls {
		if call.opensWith() > 0 {
			for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				rules = append(rules, when(number, refuse(unix.EACCES), masked(call.flags, unix.O_TRUNC|unix.O_ACCMODE, unix.O_TRUNC|mode)))
			}
		}
	}
	return rules
}

func (f filter) fileRules() []rule {
	// Programs then open their new terminal by its name, which the broker sees.
	rules := []rule{when(unix.SYS_IOCTL, refuse(unix.ENOSYS), is(1, unix.TIOCGPTPEER))}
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
			if f.allReads {
				byName = nil
			}
			rules = append(rules, when(number, notify, byName...))
		case f.Mounts && call.effect == changesAttributes && first.path == byDescriptor: // a read-only mount refuses these
		case f.Mounts && number == unix.SYS_UTIMENSAT:
			rules = append(rules, when(number, notify, hasAny(first.path, allBits)))
		default:
			rules = append(rules, when(number, notify))
		}
	}
	return rules
}

// processRules show the broker each call that acts on another process.
func (f filter) processRules() []rule {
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
	if f.Landlock < abiScopes { // these have the kernel signal a process that they name in memory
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

func (f filter) networkRules() (rules []rule) {
	brokered := f.brokered(unix.EACCES)
	if f.Broker {
		rules = append(rules, when(unix.SYS_SOCKET, allow, is(0, unix.AF_UNIX)))
		// A datagram with an address goes nowhere, but the broker names it.
		rules = append(rules, when(unix.SYS_SENDTO, notify, masked(3, unix.MSG_FASTOPEN, 0), hasAny(5, allBits)))
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		if f.Network {
			rules = append(rules, when(unix.SYS_SOCKET, allow, is(0, family)))
			continue
		}
		stream := masked(1, socketTypeBits, unix.SOCK_STREAM)
		rules = append(rules,
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, 0)),
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, unix.IPPROTO_TCP)),
			when(unix.SYS_SOCKET, brokered, is(0, family), masked(1, socketTypeBits, unix.SOCK_DGRAM)),
			when(unix.SYS_SOCKET, refuse(unix.EPROTONOSUPPORT), is(0, family)),
		)
	}
	rules = append(rules,
		when(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)),     // to list the interfaces
		when(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_SOCK_DIAG)), // and the sockets
		when(unix.SYS_SOCKET, refuse(unix.EAFNOSUPPORT)),
	)
	if f.Broker || !f.Network {
		rules = append(rules, when(unix.SYS_CONNECT, brokered))
	}
	if f.Network {
		return rules
	}
	return append(rules,
		// Fast Open connects without connect.
		when(unix.SYS_SENDTO, refuse(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMSG, refuse(unix.EOPNOTSUPP), hasAny(2, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMMSG, refuse(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		// A source route sends packets for loopback to another address first.
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IP), is(2, unix.IP_OPTIONS)),
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_RTHDR)),
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_2292PKTOPTIONS)),
	)
}
