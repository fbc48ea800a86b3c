package system

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/procfs"
)

const (
	getTermios, setTermios, setTermiosAndFlush = unix.TCGETS, unix.TCSETS, unix.TCSETSF

	unreadBytes = unix.TIOCINQ
)

// supervisorName is the first argument of the process that stands above each task.
const supervisorName = "chipd-supervisor"

// EnclosingTasks names the tasks whose cancel would end this process and all
// that it starts, the innermost first.
func EnclosingTasks() (tasks []string) {
	for pid := os.Getppid(); pid > 1; {
		ancestor, err := lookUp(pid)
		if err != nil {
			break
		}
		if Arguments(pid)[0] == supervisorName {
			tasks = append(tasks, ancestor.name())
		}
		pid = ancestor.parent
	}
	return tasks
}

// Arguments returns a process's command line, which is one empty word if it is hidden.
func Arguments(pid int) []string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.Split(string(line), "\x00")
}

func lookUp(pid int) (process, error) {
	stat, found := procfs.ReadStat(pid)
	if !found {
		return process{}, os.ErrProcessDone
	}
	return process{pid: pid, parent: stat.Parent, born: int64(stat.Born)}, nil
}
