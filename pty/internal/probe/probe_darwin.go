package probe

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

const lsofLimit = 2 * time.Second

// cpuTime cannot be had on macOS without cgo.
func cpuTime([]proc.Process) (time.Duration, bool) { return 0, false }

// interestOf is unknown on macOS, which shows a process's system call only to
// a debugger. The terminal's modes decide there.
func (*Probe) interestOf(proc.Process) Interest { return Unknown }

func hasBlockedReader(string) bool { return false }

// watchesFiles cannot be told on macOS, where a watch is not a descriptor of its own.
func watchesFiles([]proc.Process) bool { return false }

func listeningPorts(family []proc.Process) []int {
	pids := make([]string, len(family))
	for i, p := range family {
		pids[i] = strconv.Itoa(p.PID)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofLimit)
	defer cancel()
	// lsof exits 1 if any of the processes has no such socket.
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nP", "-Fn", "-a", "-iTCP", "-sTCP:LISTEN", "-p", strings.Join(pids, ",")).Output()
	var ports []int
	for field := range strings.FieldsSeq(string(out)) {
		if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); err == nil && field[0] == 'n' {
			ports = append(ports, port)
		}
	}
	return ports
}
