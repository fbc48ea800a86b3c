package probe

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
)

// maxDescriptors bounds how much of a select or poll set is looked at.
const maxDescriptors = 1024

// showsCalls is false on kernels and in sandboxes that have no such file.
var showsCalls = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/self/syscall")
	return err == nil
})

// call is the system call that a thread is blocked in.
type call struct {
	number int
	args   [5]uint64
}

func (p *Probe) interestOf(member proc.Process) Interest {
	if member.Stopped {
		return None
	}
	isTerminal := func(fd int) bool {
		target := descriptorTarget(member.PID, fd)
		return target == p.terminal || target == "/dev/tty" && member.Session == p.leader
	}
	interest := None
	for _, thread := range proc.NumberedEntries(fmt.Sprintf("/proc/%d/task", member.PID)) {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/syscall", member.PID, thread))
		if errors.Is(err, fs.ErrPermission) || !showsCalls() {
			return Unknown
		}
		c, blocked := parseCall(string(text))
		if !blocked {
			continue
		}
		switch fds := c.awaited(member.PID); {
		case !slices.ContainsFunc(fds, isTerminal):
		case len(fds) == 1 && c.endless():
			return Reads
		default:
			interest = Listens
		}
	}
	return interest
}

// hasBlockedReader asks the terminal itself, which works for another user's
// process too. Readers take turns, so a read of no bytes that may not wait is
// refused exactly while someone else is inside a read.
func hasBlockedReader(terminal string) bool {
	fd, err := unix.Open(terminal, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	_, err = unix.Read(fd, nil)
	return errors.Is(err, unix.EAGAIN)
}

// parseCall reads /proc/PID/syscall, which is "running" unless the thread is blocked.
func parseCall(text string) (c call, blocked bool) {
	_, err := fmt.Sscanf(text, "%d 0x%x 0x%x 0x%x 0x%x 0x%x", &c.number, &c.args[0], &c.args[1], &c.args[2], &c.args[3], &c.args[4])
	return c, err == nil
}

// endless reports whether only its descriptors can end the call. An epoll set
// never counts, since other threads add to it.
func (c call) endless() bool {
	switch c.number {
	case sysSelect, unix.SYS_PSELECT6:
		return c.args[4] == 0
	case sysPoll:
		return int32(c.args[2]) < 0
	case unix.SYS_PPOLL:
		return c.args[2] == 0
	case sysEpollWait, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		return false
	}
	return true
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
		if len(fields) < 4 || fields[0] != "tfd:" {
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
