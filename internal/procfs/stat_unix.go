//go:build unix

package procfs

import (
	"bytes"
	"slices"
	"strconv"
	"syscall"
)

// Stat is what /proc/PID/stat says of a process.
type Stat struct {
	Name                   string
	State                  byte // as ps shows it, such as 'R', 'T' or 'Z'
	Parent, Group, Session int
	Terminal               int // the device that controls it; 0 if none
	Threads                int
	Born                   int            // in clock ticks since the boot
	Blocked, Caught        int            // masks of signals
	StopSignal             syscall.Signal // what stopped it, since Linux 5.17, until its parent has asked
}

// Ended reports whether the process only waits to be reaped. One whose first
// thread has left shows as a zombie while its others run.
func (s Stat) Ended() bool { return (s.State == 'Z' || s.State == 'X') && s.Threads <= 1 }

// ReadStat finds nothing for a process that is gone or hidden.
func ReadStat(pid int) (s Stat, found bool) {
	var buffer [1024]byte
	return parseStat(ReadFile("/proc/"+strconv.Itoa(pid)+"/stat", buffer[:0]))
}

func parseStat(line []byte) (s Stat, ok bool) {
	// The name may itself hold spaces and parentheses.
	nameStart, nameEnd := bytes.IndexByte(line, '(')+1, bytes.LastIndexByte(line, ')')
	fields := bytes.Fields(line[nameEnd+1:])
	const first, born = 3, 22 // fields are numbered as in proc_pid_stat(5)
	if nameEnd < nameStart || len(fields) <= born-first {
		return Stat{}, false
	}
	number := func(field int) (n int) {
		if field-first < len(fields) {
			n, _ = strconv.Atoi(string(fields[field-first]))
		}
		return n
	}
	return Stat{
		Name: string(line[nameStart:nameEnd]), State: fields[0][0],
		Parent: number(4), Group: number(5), Session: number(6), Terminal: number(7), Threads: number(20), Born: number(born),
		Blocked: number(32), Caught: number(34), StopSignal: syscall.Signal(number(52)),
	}, true
}

// ReadFile appends a file of one line to the buffer, which must have room for a
// byte; nothing if the process is gone. os.ReadFile would triple the system calls of a scan.
func ReadFile(path string, buffer []byte) []byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return buffer
	}
	defer syscall.Close(fd)
	for {
		n, err := syscall.Read(fd, buffer[len(buffer):cap(buffer)])
		if err != nil || n == 0 {
			return buffer
		}
		buffer = buffer[:len(buffer)+n]
		if buffer[len(buffer)-1] == '\n' && len(buffer) < cap(buffer) {
			return buffer // saves a read
		}
		buffer = slices.Grow(buffer, 1)
	}
}
