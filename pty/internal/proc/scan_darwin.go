package proc

import "golang.org/x/sys/unix"

// SSTOP and SZOMB in sys/proc.h.
const (
	stopped = 4
	zombie  = 5
)

func scan() []Process {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil
	}
	var processes []Process
	for i := range all {
		pid := int(all[i].Proc.P_pid)
		if pid <= 0 || all[i].Proc.P_stat == zombie {
			continue
		}
		isStopped, signal := all[i].Proc.P_stat == stopped, unix.Signal(all[i].Proc.P_xstat)
		if session, err := unix.Getsid(pid); err == nil {
			processes = append(processes, Process{
				PID: pid, Parent: int(all[i].Eproc.Ppid), Group: int(all[i].Eproc.Pgid), Session: session,
				Stopped: isStopped, WantsTerminal: isStopped && (signal == unix.SIGTTIN || signal == unix.SIGTTOU),
				Born: int(all[i].Proc.P_starttime.Nano()),
			})
		}
	}
	return processes
}

// ListsChildren is false on macOS, where orphans are nobody's children.
func ListsChildren() bool { return false }

func children(int) []int { return nil }

func lookUp(int) (Process, bool) { return Process{}, false }
