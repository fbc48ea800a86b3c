//go:build unix

package supervisor

import "golang.org/x/sys/unix"

// maxReserve is how many of the user's processes and threads a command must leave free.
const maxReserve = 512

// reserveProcesses lowers "ulimit -u" for the children started before restore
// is called. A Go program dies when it cannot make a thread, so a command that
// could use up the limit would take the server and every other task with it.
func reserveProcesses() (restore func()) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) != nil || limit.Cur >= unix.RLIM_INFINITY {
		return func() {}
	}
	lowered := unix.Rlimit{Cur: limit.Cur - min(limit.Cur/4, maxReserve), Max: limit.Max}
	// Anyone may move a soft limit below the hard one.
	_ = unix.Setrlimit(unix.RLIMIT_NPROC, &lowered)
	return func() { _ = unix.Setrlimit(unix.RLIMIT_NPROC, &limit) }
}
