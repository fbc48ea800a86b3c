package probe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/procfs"
	"github.com/chipd/chipd/pty/internal/proc"
)

// maxDescriptors bounds how much of a select, poll or epoll set is looked at.
const maxDescriptors = 1024

// futexWaitPrivate is the operation whose limit is a duration, and not a time of day.
const futexWaitPrivate = 128

// showsCalls is false on kernels and in sandboxes that have no such file.
var showsCalls = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/self/syscall")
	return err == nil && !proc.Portable
})

// call is the system call that a thread is blocked in.
type call struct {
	number int
	args   [5]uint64
}

// waitsOf returns nil if the system does not show the process's calls.
func waitsOf(process proc.Process) []wait {
	if !showsCalls() {
		return nil
	}
	waits := []wait{}
	for _, thread := range procfs.NumberedEntries(fmt.Sprintf("/proc/%d/task", process.PID)) {
		folder := fmt.Sprintf("/proc/%d/task/%d/", process.PID, thread)
		text, err := os.ReadFile(folder + "syscall")
		if errors.Is(err, fs.ErrPermission) {
			return nil
		}
		w := wait{kind: working}
		if c, blocked := parseCall(string(text)); blocked {
			w = c.wait(process.PID)
		}
		w.first = thread == process.PID
		if w.kind == reading && !w.first {
			name, _ := os.ReadFile(folder + "comm") // a thread that has left is in no later look
			w.renamed = string(name) != process.Name+"\n"
		}
		waits = append(waits, w)
	}
	return waits
}

// parseCall reads /proc/PID/syscall, which is "running" unless the thread is blocked.
func parseCall(text string) (c call, blocked bool) {
	_, err := fmt.Sscanf(text, "%d 0x%x 0x%x 0x%x 0x%x 0x%x", &c.number, &c.args[0], &c.args[1], &c.args[2], &c.args[3], &c.args[4])
	return c, err == nil
}

func (c call) wait(pid int) wait {
	w := wait{kind: reading}
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE, unix.SYS_SENDFILE:
	case sysSelect:
		w.timed, w.timeout = c.args[4] != 0, readDuration(pid, c.args[4], time.Microsecond)
	case unix.SYS_PSELECT6:
		w.timed, w.timeout = c.args[4] != 0, readDuration(pid, c.args[4], time.Nanosecond)
	case sysPoll:
		w.timed, w.timeout = milliseconds(c.args[2])
	case unix.SYS_PPOLL:
		w.timed, w.timeout = c.args[2] != 0, readDuration(pid, c.args[2], time.Nanosecond)
	case sysEpollWait, unix.SYS_EPOLL_PWAIT:
		w.kind = looping
		w.timed, w.timeout = milliseconds(c.args[3])
	case unix.SYS_EPOLL_PWAIT2:
		w.kind, w.timed = looping, c.args[3] != 0
	case unix.SYS_FUTEX:
		w = wait{kind: parked, timed: c.args[3] != 0}
		if c.args[1] == futexWaitPrivate {
			w.timeout = readDuration(pid, c.args[3], time.Nanosecond)
		}
	case unix.SYS_RT_SIGTIMEDWAIT:
		return wait{kind: parked}
	default:
		return wait{kind: working}
	}
	for _, fd := range c.awaited(pid) {
		w.sources = append(w.sources, source(procfs.Target(pid, fd)))
	}
	return w
}

func source(target string) string {
	switch {
	case strings.HasPrefix(target, "socket:"):
		return socket
	case watchMarks[target] != "":
		return fileChanges
	}
	return target
}

// milliseconds reads an argument that is negative for no limit.
func milliseconds(argument uint64) (timed bool, timeout time.Duration) {
	limit := int32(argument)
	return limit >= 0, time.Duration(max(limit, 0)) * time.Millisecond
}

// readDuration reads seconds and their fraction in the given unit; 0 if it cannot.
func readDuration(pid int, address uint64, unit time.Duration) time.Duration {
	const year = 365 * 24 * 60 * 60
	var limit struct{ Seconds, Fraction int64 }
	if address == 0 {
		return 0
	}
	if _, err := binary.Decode(readMemory(pid, address, binary.Size(limit)), binary.NativeEndian, &limit); err != nil {
		return 0
	}
	return time.Duration(min(limit.Seconds, year))*time.Second + time.Duration(limit.Fraction)*unit
}

// awaited returns the descriptors that the call waits to become readable.
func (c call) awaited(pid int) []int {
	switch c.number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE:
		return []int{int(c.args[0])}
	case unix.SYS_SENDFILE:
		return []int{int(c.args[1])}
	case sysSelect, unix.SYS_PSELECT6:
		return selectSet(pid, c.args[1], int(min(c.args[0], maxDescriptors)))
	case sysPoll, unix.SYS_PPOLL:
		return pollSet(pid, c.args[0], int(min(c.args[1], maxDescriptors)))
	case sysEpollWait, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		return epollSet(pid, c.args[0])
	}
	return nil
}

func selectSet(pid int, address uint64, count int) (fds []int) {
	bits := readMemory(pid, address, (count+7)/8)
	for fd := range min(count, len(bits)*8) {
		if bits[fd/8]&(1<<(fd%8)) != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func pollSet(pid int, address uint64, count int) (fds []int) {
	entries := make([]unix.PollFd, count)
	if _, err := binary.Decode(readMemory(pid, address, binary.Size(entries)), binary.NativeEndian, entries); err != nil {
		return nil
	}
	for _, entry := range entries {
		if entry.Events&unix.POLLIN != 0 {
			fds = append(fds, int(entry.Fd))
		}
	}
	return fds
}

// epollSet reads lines such as "tfd: 5 events: 19 data: ...".
func epollSet(pid int, epoll uint64) (fds []int) {
	info, _ := os.ReadFile(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, epoll))
	for line := range strings.Lines(string(info)) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[0] != "tfd:" || len(fds) == maxDescriptors {
			continue
		}
		fd, err := strconv.Atoi(fields[1])
		if events, _ := strconv.ParseUint(fields[3], 16, 32); err == nil && events&unix.EPOLLIN != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// readMemory returns as much of another process's memory as can be read.
func readMemory(pid int, address uint64, size int) []byte {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return nil
	}
	defer memory.Close()
	buf := make([]byte, size)
	n, _ := memory.ReadAt(buf, int64(address))
	return buf[:n]
}
