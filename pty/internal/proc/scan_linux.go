package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
)

// The fields of /proc/PID/stat, counted from the one after the command's name.
const (
	statState    = 0
	statParent   = 1
	statGroup    = 2
	statSession  = 3
	statTerminal = 4
	statThreads  = 17
	statBorn     = 19
	statBlocked  = 29
	statCaught   = 31
	statSignal   = 49 // what stopped it, since Linux 5.17, until its parent has asked
)

// terminalSignals is the mask of those that a process gets for using its terminal from the background.
const terminalSignals = 1<<(syscall.SIGTTIN-1) | 1<<(syscall.SIGTTOU-1)

// ListsChildren reports whether Descendants and Occupied work; the kernel may be built without.
var ListsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat(fmt.Sprintf("/proc/self/task/%d/children", os.Getpid()))
	return err == nil && !Portable
})

func scan() []Process {
	var processes []Process
	for _, pid := range NumberedEntries("/proc") {
		if p, alive := lookUp(pid); alive {
			processes = append(processes, p)
		}
	}
	return processes
}

func lookUp(pid int) (p Process, alive bool) {
	var buffer [1024]byte
	stat := readFile("/proc/"+strconv.Itoa(pid)+"/stat", buffer[:0])
	// The command's name may itself hold spaces and parentheses.
	nameEnd := bytes.LastIndexByte(stat, ')')
	fields := bytes.Fields(stat[nameEnd+1:])
	if len(fields) <= statBorn {
		return Process{}, false
	}
	number := func(field int) int {
		n, _ := strconv.Atoi(string(fields[field]))
		return n
	}
	// A process whose first thread has left shows as a zombie while its others run.
	state := fields[statState][0]
	if (state == 'Z' || state == 'X') && number(statThreads) <= 1 {
		return Process{}, false
	}
	p = Process{
		PID: pid, Parent: number(statParent), Group: number(statGroup), Session: number(statSession), Terminal: number(statTerminal),
		Name: string(stat[bytes.IndexByte(stat, '(')+1 : nameEnd]), Threads: number(statThreads), Stopped: state == 'T', Born: number(statBorn),
	}
	if p.Stopped && len(fields) > statSignal {
		signal := syscall.Signal(number(statSignal))
		// A program such as top stops itself inside its handler, where the signal is blocked.
		handling := number(statBlocked) & number(statCaught)
		p.WantsTerminal = signal == syscall.SIGTTIN || signal == syscall.SIGTTOU || handling&terminalSignals != 0
	}
	return p, true
}

// children includes those that have ended and are not yet reaped.
func children(pid int) (pids []int) {
	var buffer [1024]byte
	threads := "/proc/" + strconv.Itoa(pid) + "/task/"
	for _, thread := range NumberedEntries(threads) {
		for field := range bytes.FieldsSeq(readFile(threads+strconv.Itoa(thread)+"/children", buffer[:0])) {
			if child, err := strconv.Atoi(string(field)); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// readFile appends a /proc file to the buffer; nothing if the process is gone.
// It avoids os.ReadFile, which would triple the system calls of a scan.
func readFile(path string, buffer []byte) []byte {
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
			return buffer // saves a read of a one-line file
		}
		buffer = slices.Grow(buffer, 1)
	}
}
