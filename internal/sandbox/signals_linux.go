package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/procfs"
)

const noSignal = -1

// processCall says where a system call names another process, and which signal it sends, if any.
type processCall struct {
	target, signal int
	byDescriptor   bool
}

var processCalls = map[int32]processCall{
	unix.SYS_KILL:              {target: 0, signal: 1},
	unix.SYS_TKILL:             {target: 0, signal: 1},
	unix.SYS_TGKILL:            {target: 1, signal: 2},
	unix.SYS_RT_SIGQUEUEINFO:   {target: 0, signal: 1},
	unix.SYS_RT_TGSIGQUEUEINFO: {target: 1, signal: 2},
	unix.SYS_PIDFD_SEND_SIGNAL: {target: 0, signal: 1, byDescriptor: true},
	unix.SYS_PIDFD_GETFD:       {target: 0, signal: noSignal, byDescriptor: true},
	unix.SYS_PTRACE:            {target: 1, signal: noSignal},
	unix.SYS_PROCESS_VM_WRITEV: {target: 0, signal: noSignal},
	unix.SYS_PRLIMIT64:         {target: 0, signal: noSignal},
	unix.SYS_FCNTL:             {target: 2, signal: noSignal}, // F_SETOWN
}

var ownPIDNamespace = sync.OnceValue(func() string {
	name, _ := os.Readlink("/proc/self/ns/pid") // a kernel without them gives "" for all
	return name
})

// watchProcess keeps signals within the chat. An id is no memory, so the caller cannot change it after the look.
func (b *broker) watchProcess(c call, p processCall) {
	pid := int(int32(c.args[p.target]))
	namespace, _ := os.Readlink(procPath(int(c.thread), "ns/pid"))
	switch {
	case p.byDescriptor:
		b.useProcessDescriptor(c, p)
	case namespace != "" && namespace != ownPIDNamespace(): // it made that, and can name only what is in it
		b.proceed(c)
	case pid == 0 && c.number != unix.SYS_KILL:
		b.proceed(c)
	case p.signal == noSignal:
		b.watchControl(c, max(pid, -pid))
	default:
		b.watchSignal(c, pid, unix.Signal(int32(c.args[p.signal])))
	}
}

func (b *broker) watchSignal(c call, pid int, signal unix.Signal) {
	owner, found := b.recipient(c, pid)
	switch {
	case !found:
		b.finish(c, unix.ESRCH)
	case owner != nil && owner.room == b.room:
		b.proceed(c)
	case pid != 0 && pid != -1 && (owner != nil || signal == 0):
		// Landlock would refuse both. Signal 0 only asks whether a process lives, and
		// a program that is told otherwise takes over its lock files and data.
		b.finish(c, unix.Kill(pid, signal))
	default:
		b.add(Refusal{Kind: Signal, Target: describeProcess(pid)})
		b.finish(c, unix.EPERM)
	}
}

// recipient returns the owner of a process or, for an id below 1, of a group as kill takes it.
func (b *broker) recipient(c call, pid int) (owner *Box, found bool) {
	if pid > 0 {
		_, found = procfs.ReadStat(pid)
		return b.ownerOrSelf(c, pid), found
	}
	caller, _ := procfs.ReadStat(int(c.thread))
	group := -pid
	if pid == 0 {
		group = caller.Group
	}
	if pid == -1 || b.room.chat.boxUnder(group) != nil {
		return nil, true
	}
	if group == caller.Group {
		return b.Box, true
	}
	// A group lies within a session, and no stranger is in one of the chat's.
	inGroup := func(pid int) bool { stat, _ := procfs.ReadStat(pid); return stat.Group == group }
	if member := b.findProcess(c, inGroup, group); member != 0 {
		return b.owner(c, member), true
	}
	return nil, slices.ContainsFunc(procfs.NumberedEntries("/proc"), inGroup)
}

func (b *broker) ownerOrSelf(c call, pid int) *Box {
	if exists(procPath(int(c.thread), "task/"+strconv.Itoa(pid))) {
		return b.Box
	}
	return b.owner(c, pid)
}

// watchControl is for calls that take a process over, or change its limits.
func (b *broker) watchControl(c call, pid int) {
	if err := b.checkControl(c, pid); err != nil {
		b.finish(c, err)
	} else {
		b.proceed(c)
	}
}

// checkControl refuses a process whose command has a grant of its own, which the caller could use through it.
func (b *broker) checkControl(c call, pid int) error {
	owner := b.ownerOrSelf(c, pid)
	if owner == b.Box || owner != nil && owner.room == b.room && !owner.Profile.network && len(owner.Profile.granted) == 0 {
		return nil
	}
	if _, found := procfs.ReadStat(pid); !found {
		return unix.ESRCH
	}
	b.add(Refusal{Kind: Other, Target: "controlling " + describeProcess(pid)})
	return unix.EPERM
}

// useProcessDescriptor makes the call itself, since the caller could exchange the descriptor.
func (b *broker) useProcessDescriptor(c call, p processCall) {
	process, err := c.copyDescriptor(int(int32(c.args[p.target])))
	if err != nil {
		b.finish(c, err)
		return
	}
	defer unix.Close(process)
	pid, _ := strconv.Atoi(procField(procPath(os.Getpid(), "fdinfo/"+strconv.Itoa(process)), "Pid"))
	switch signal := unix.Signal(int32(c.args[1])); {
	case pid == 0:
		b.finish(c, unix.EBADF)
	case pid < 0:
		b.finish(c, unix.ESRCH)
	case p.signal == noSignal:
		fd, err := -1, b.checkControl(c, pid)
		if err == nil {
			fd, err = unix.PidfdGetfd(process, int(int32(c.args[1])), 0)
		}
		b.finishWith(c, fd, unix.O_CLOEXEC, err)
	case signal == 0 || b.ownerOrSelf(c, pid) != nil:
		b.finish(c, unix.PidfdSendSignal(process, signal, nil, 0))
	default:
		b.add(Refusal{Kind: Signal, Target: describeProcess(pid)})
		b.finish(c, unix.EPERM)
	}
}

// processControls are the files of a process in /proc that debuggers and runtimes write to.
var processControls = []string{"mem", "comm", "oom_score_adj", "coredump_filter", "clear_refs"}

// writeToProcess opens one of those, since /proc is read-only, if the process is the command's own.
// It opens before it judges, so that the process's id cannot pass to another in between.
func (b *broker) writeToProcess(c call, f fileCall, path string) {
	pid, flags := processOf(path), f.flagsOf(c)
	if f.effect != opens || !slices.Contains(processControls, filepath.Base(path)) {
		b.leaveToKernel(c, f)
		return
	}
	how := unix.OpenHow{Flags: uint64(flags&unix.O_ACCMODE | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err == nil && b.ownerOrSelf(c, pid) != b.Box {
		unix.Close(fd)
		b.add(Refusal{Kind: Other, Target: "controlling " + describeProcess(pid)})
		err = unix.EACCES
	}
	b.finishWith(c, fd, flags, err)
}

func describeProcess(pid int) string {
	if pid == -1 {
		return "all processes"
	}
	if pid <= 0 {
		return fmt.Sprint("process group ", -pid)
	}
	stat, _ := procfs.ReadStat(pid)
	return fmt.Sprintf("process %d (%s)", pid, stat.Name)
}
