package sandbox

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rule gives the action for a system call whose arguments meet all conditions.
// The first rule that applies decides, and a call that has none is allowed.
type rule struct {
	call       int32
	action     uint32
	conditions []condition
}

// condition compares the masked 32 bits at an offset of struct seccomp_data.
type condition struct {
	offset, mask, value uint32
	equal               bool
}

// The offsets in struct seccomp_data, on a little-endian machine.
const (
	callOffset = 0
	archOffset = 4
	argsOffset = 16
)

const (
	allow   = unix.SECCOMP_RET_ALLOW
	notify  = unix.SECCOMP_RET_USER_NOTIF
	allBits = 1<<32 - 1
	// socketTypeBits leaves out the flags that go with a socket's type.
	socketTypeBits = 0xf
)

func refuse(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

func when(call int32, action uint32, conditions ...condition) rule {
	return rule{call, action, conditions}
}

func is(arg int, value uint32) condition {
	return condition{uint32(argsOffset + 8*arg), allBits, value, true}
}

func hasAny(arg int, bits uint32) condition {
	return condition{uint32(argsOffset + 8*arg), bits, 0, false}
}

func ofType(socketType uint32) condition {
	return condition{argsOffset + 8, socketTypeBits, socketType, true}
}

// rules returns the filter's rules. Without a broker, what it would decide is refused.
func (o order) rules() []rule {
	rules := []rule{
		when(unix.SYS_IO_URING_SETUP, refuse(unix.ENOSYS)), // its operations pass no filter
		when(unix.SYS_KEYCTL, refuse(unix.ENOSYS)),         // the user's keyring
		when(unix.SYS_IOCTL, refuse(unix.EPERM), is(1, unix.TIOCSTI)),
		// A limit set on another process can kill it.
		when(unix.SYS_PRLIMIT64, allow, is(0, 0)),
		when(unix.SYS_PRLIMIT64, refuse(unix.EPERM)),
	}
	rules = append(rules, o.networkRules()...)
	if !o.Broker {
		return rules
	}
	for _, number := range slices.Sorted(maps.Keys(writeCalls)) {
		watched := when(number, notify)
		if call := writeCalls[number]; call.effect == opens {
			watched.conditions = []condition{hasAny(call.flags, unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC)}
		}
		rules = append(rules, watched)
	}
	return rules
}

func (o order) networkRules() (rules []rule) {
	brokered := refuse(unix.EACCES)
	if o.Broker {
		brokered = notify
		rules = append(rules, when(unix.SYS_SOCKET, allow, is(0, unix.AF_UNIX)))
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		if o.Network {
			rules = append(rules, when(unix.SYS_SOCKET, allow, is(0, family)))
			continue
		}
		rules = append(rules,
			when(unix.SYS_SOCKET, allow, is(0, family), ofType(unix.SOCK_STREAM), is(2, 0)),
			when(unix.SYS_SOCKET, allow, is(0, family), ofType(unix.SOCK_STREAM), is(2, unix.IPPROTO_TCP)),
			when(unix.SYS_SOCKET, brokered, is(0, family), ofType(unix.SOCK_DGRAM)),
			when(unix.SYS_SOCKET, refuse(unix.EPROTONOSUPPORT), is(0, family)),
		)
	}
	rules = append(rules,
		when(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)), // to list the interfaces
		when(unix.SYS_SOCKET, refuse(unix.EAFNOSUPPORT)),
	)
	if o.Broker || !o.Network {
		rules = append(rules, when(unix.SYS_CONNECT, brokered))
	}
	if o.Network {
		return rules
	}
	rules = append(rules,
		// Fast Open connects without connect.
		when(unix.SYS_SENDTO, refuse(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMSG, refuse(unix.EOPNOTSUPP), hasAny(2, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMMSG, refuse(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		// A source route sends packets for loopback to another address first.
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IP), is(2, unix.IP_OPTIONS)),
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_RTHDR)),
		when(unix.SYS_SETSOCKOPT, refuse(unix.EPERM), is(1, unix.SOL_IPV6), is(2, unix.IPV6_2292PKTOPTIONS)),
	)
	if o.Broker {
		// A datagram with an address goes nowhere, but the broker names it.
		rules = append(rules, when(unix.SYS_SENDTO, notify, hasAny(5, allBits)))
	}
	return rules
}

// compile returns the rules as a classic BPF program.
func compile(rules []rule) []unix.SockFilter {
	const x32Bit = 0x40000000
	// Another architecture's calls have other numbers.
	program := block(unix.SECCOMP_RET_KILL_PROCESS, condition{archOffset, allBits, architecture, false})
	program = append(program, block(refuse(unix.ENOSYS), condition{callOffset, x32Bit, 0, false})...)
	for _, r := range rules {
		isCall := condition{callOffset, allBits, uint32(r.call), true}
		program = append(program, block(r.action, append([]condition{isCall}, r.conditions...)...)...)
	}
	return append(program, block(allow)...)
}

// block returns the action if all conditions hold, and else goes on after its end.
func block(action uint32, conditions ...condition) (code []unix.SockFilter) {
	const perCondition = 3
	for i, c := range conditions {
		jump := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: c.value}
		toEnd := uint8(perCondition*(len(conditions)-1-i) + 1)
		if c.equal {
			jump.Jf = toEnd
		} else {
			jump.Jt = toEnd
		}
		code = append(code,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: c.offset},
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask},
			jump,
		)
	}
	return append(code, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}

// applyFilter filters this thread's calls, and returns the listener if there is a broker.
func (o order) applyFilter() (listener int, err error) {
	var flags uintptr
	if o.Broker {
		// A signal must not restart a call that the broker has begun to make.
		flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	return installFilter(o.rules(), flags)
}

func installFilter(rules []rule, flags uintptr) (listener int, err error) {
	code := compile(rules)
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
