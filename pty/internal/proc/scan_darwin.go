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
		if session, err := unix.Getsid(pid); err == nil {
			processes = append(processes, Process{
				PID: pid, Parent: int(all[i].Eproc.Ppid), Session: session,
				Stopped: all[i].Proc.P_stat == stopped, Born: int(all[i].Proc.P_starttime.Nano()),
			})
		}
	}
	return processes
}
