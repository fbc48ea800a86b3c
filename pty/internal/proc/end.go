package proc

import (
	"slices"
	"syscall"
	"time"
)

const (
	// stragglerDelay is when to look for children that were being forked as
	// their parents got SIGTERM.
	stragglerDelay = 50 * time.Millisecond
	// killPatience is how long SIGKILL is repeated before giving up.
	killPatience = 2 * time.Second
	pollInterval = 10 * time.Millisecond
)

// Signal sends each signal in turn to all the processes, in their order.
func Signal(processes []Process, signals ...syscall.Signal) {
	for _, signal := range signals {
		for _, p := range processes {
			// A process may be gone by now or be another user's; End reports those that last.
			_ = syscall.Kill(p.PID, signal)
		}
	}
}

// End ends the leader's family: SIGTERM and SIGCONT, then SIGKILL after the
// grace. It returns when all are gone, or with the ids of those that outlived
// SIGKILL. childless must close once the leader has no children or is dead; a
// scan alone could miss a process that keeps forking.
func End(leader int, grace time.Duration, childless <-chan struct{}) (survivors []int) {
	killAt := time.Now().Add(grace)
	asked := Family(leader)
	Signal(asked, syscall.SIGTERM, syscall.SIGCONT)
	if awaitEnd(leader, min(grace, stragglerDelay), childless) {
		return nil
	}
	Signal(stragglers(leader, asked), syscall.SIGTERM, syscall.SIGCONT)
	if awaitEnd(leader, time.Until(killAt), childless) {
		return nil
	}
	giveUpAt := time.Now().Add(killPatience)
	for pause := pollInterval; time.Now().Before(giveUpAt); pause += pollInterval {
		Signal(Family(leader), syscall.SIGKILL)
		if awaitEnd(leader, min(pause, time.Until(giveUpAt)), childless) {
			return nil
		}
	}
	for _, p := range Family(leader) {
		survivors = append(survivors, p.PID)
	}
	return survivors
}

// stragglers returns the orphans that were not asked to end. The new children
// of a live parent are left in peace: they are its clean-up.
func stragglers(leader int, asked []Process) []Process {
	return slices.DeleteFunc(Family(leader), func(p Process) bool {
		return p.Parent != leader || slices.ContainsFunc(asked, func(q Process) bool { return q.PID == p.PID })
	})
}

// awaitEnd reports whether the family is gone within the limit.
func awaitEnd(leader int, limit time.Duration, childless <-chan struct{}) bool {
	timeout := time.After(limit)
	select {
	case <-childless:
	case <-timeout:
		return false
	}
	for len(Family(leader)) > 0 {
		select {
		case <-time.After(pollInterval):
		case <-timeout:
			return false
		}
	}
	return true
}
