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

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
)

// maxDescriptors bounds how much of a select or poll set is looked at.
const maxDescriptors = 1024

// call is the system call that a thread is blocked in.
type call struct {
	number int
	args   [2]uint64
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
		if errors.Is(err, fs.ErrPermission) {
			return Unknown
		}
		c, blocked := parseCall(string(text))
		switch {
		case !blocked:
		case c.number == unix.SYS_READ || c.number == unix.SYS_READV || c.number == unix.SYS_SPLICE:
			if isTerminal(int(c.args[0])) {
				return Reads
			}
		case slices.ContainsFunc(c.awaited(member.PID), isTerminal):
			interest = Listens
		}
	}
	return interest
}

// parseCall reads /proc/PID/syscall, which is "running" unless the thread is blocked.
func parseCall(text string) (c call, blocked bool) {
	_, err := fmt.Sscanf(text, "%d 0x%x 0x%x", &c.number, &c.args[0], &c.args[1])
	return c, err == nil
}

// awaited returns the descriptors that the call waits to become readable.
func (c call) awaited(pid int) []int {
	switch c.number {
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
