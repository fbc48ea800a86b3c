package supervisor

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/sandbox/seccomp"
	"github.com/chipd/chipd/pty/internal/proc"
)

// withstand ignores the signals in this process only. It does so behind the
// runtime's back, which therefore still resets them for a child. signal.Ignore
// would pass to the command, and signal.Notify would cost each task two threads.
func withstand(signals ...syscall.Signal) {
	const ignore, maskSize = 1, 8
	action := [4]uint64{ignore} // struct sigaction
	for _, s := range signals {
		if signal.Ignored(s) { // by whoever started this process; the runtime resets only what it catches
			signal.Notify(make(chan os.Signal, 1), s)
		}
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
}

// adoptOrphans makes every orphan of the command a child of this process. Some sandboxes refuse.
func adoptOrphans() bool {
	return !proc.Portable && unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil
}

// confine readies the supervisor for commands that share its sandbox. They cannot reach its memory and
// descriptors, and they inherit the filter of this thread. Its other threads do without the filter.
func confine() error {
	const filterDescriptor = linkDescriptor + 1
	runtime.LockOSThread() // unlike the lock of init, this one has new threads made by another
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	return seccomp.Adopt(filterDescriptor)
}

// leaveTerminal leaves the session without a terminal, so that it can take another.
func leaveTerminal(fd int) error { return unix.IoctlSetInt(fd, unix.TIOCNOTTY, 0) }

// settings are what a command inherits, and can change from outside, as "renice $PPID" does.
type settings struct {
	priority   int
	ioPriority uintptr
	policy     uintptr
	processors unix.CPUSet
	limits     [unix.RLIMIT_RTTIME + 1]unix.Rlimit
	files      [3]string
}

// currentSettings leaves zero what the system does not tell.
func currentSettings() (s settings) {
	const ioPriorityOfProcess = 1
	pid := os.Getpid() // the thread that forks
	s.priority, _ = unix.Getpriority(unix.PRIO_PROCESS, pid)
	s.ioPriority, _, _ = unix.RawSyscall(unix.SYS_IOPRIO_GET, ioPriorityOfProcess, uintptr(pid), 0)
	s.policy, _, _ = unix.RawSyscall(unix.SYS_SCHED_GETSCHEDULER, uintptr(pid), 0, 0)
	_ = unix.SchedGetaffinity(pid, &s.processors)
	for resource := range s.limits {
		_ = unix.Getrlimit(resource, &s.limits[resource])
	}
	for i, file := range []string{"oom_score_adj", "cgroup", "autogroup"} {
		text, _ := os.ReadFile("/proc/self/" + file)
		s.files[i] = string(text)
	}
	return s
}
