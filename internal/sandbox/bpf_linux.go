package sandbox

import (
	"encoding/binary"
	"maps"
	"slices"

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
)

func refuse(errno unix.Errno) uint32 { return unix.SECCOMP_RET_ERRNO | uint32(errno) }

func when(call int32, action uint32, conditions ...condition) rule {
	return rule{call, action, conditions}
}

func masked(arg int, mask, value uint32) condition {
	return condition{uint32(argsOffset + 8*arg), mask, value, true}
}

func is(arg int, value uint32) condition { return masked(arg, allBits, value) }

func hasAny(arg int, bits uint32) condition {
	return condition{uint32(argsOffset + 8*arg), bits, 0, false}
}

// compile returns the rules as a classic BPF program. A call passes one
// instruction for each other call that has rules, since the kernel runs the
// program for every number when it is installed.
func compile(rules []rule) []byte {
	const x32Bit = 0x40000000
	byCall := map[int32][]unix.SockFilter{}
	for _, r := range rules {
		byCall[r.call] = append(byCall[r.call], block(r.action, r.conditions...)...)
	}
	// Another architecture's calls have other numbers.
	program := block(unix.SECCOMP_RET_KILL_PROCESS, condition{archOffset, allBits, architecture, false})
	program = append(program, block(refuse(unix.ENOSYS), condition{callOffset, x32Bit, 0, false})...)
	program = append(program, load(callOffset))
	for _, call := range slices.Sorted(maps.Keys(byCall)) {
		code := slices.Concat(byCall[call], block(allow))
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(call), Jf: uint8(len(code))})
		program = append(program, code...)
	}
	encoded, _ := binary.Append(nil, binary.NativeEndian, append(program, block(allow)...)) // its size is fixed
	return encoded
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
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
		code = append(code, load(c.offset), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask}, jump)
	}
	return append(code, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}
