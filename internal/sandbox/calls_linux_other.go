//go:build linux && !amd64

package sandbox

import "golang.org/x/sys/unix"

// On any but this architecture the filter kills the self-test, so there is no sandbox.
const architecture = unix.AUDIT_ARCH_AARCH64

const sysRenameat = 38

var olderFileCalls = map[int32]fileCall{
	sysRenameat: {effect: renames, paths: []pathArgs{{0, 1}, {2, 3}}},
}
