package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"

	"github.com/chipd/chipd/internal/procfs"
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
	for _, pid := range procfs.NumberedEntries("/proc") {
		if p, alive := lookUp(pid); alive {
			processes = append(processes, p)
		}
	}
	return processes
}

func lookUp(pid int) (p Process, alive bool) {
	stat, found := procfs.ReadStat(pid)
	if !found || stat.Ended() {
		return Process{}, false
	}
	p = Process{
		PID: pid, Parent: stat.Parent, Group: stat.Group, Session: stat.Session, Terminal: stat.Terminal,
		Name: stat.Name, Threads: stat.Threads, Stopped: stat.State == 'T', Born: stat.Born,
	}
	if p.Stopped {
		// A program such as top stops itself inside its handler, where the signal is blocked.
		handling := stat.Blocked&stat.Caught&terminalSignals != 0
		p.WantsTerminal = stat.StopSignal == syscall.SIGTTIN || stat.StopSignal == syscall.SIGTTOU || handling
	}
	return p, true
}

// children includes those that have ended and are not yet reaped.
func children(pid int) (pids []int) {
	var buffer [1024]byte
	threads := "/proc/" + strconv.Itoa(pid) + "/task/"
	for _, thread := range procfs.NumberedEntries(threads) {
		for field := range bytes.FieldsSeq(procfs.ReadFile(threads+strconv.Itoa(thread)+"/children", buffer[:0])) {
			if child, err := strconv.Atoi(string(field)); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids
}
