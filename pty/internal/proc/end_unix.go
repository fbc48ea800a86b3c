//go:build unix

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

// End ends a session leader's family: SIGTERM and SIGCONT, then SIGKILL after the
// grace. It returns when all are gone, or with the ids of those that outlived
// SIGKILL. childless must close once the leader has no children or is dead; a
// scan alone could miss a process that keeps forking.
func End(leader int, grace time.Duration, childless <-chan struct{}) (survivors []int) {
	killAt := time.Now().Add(grace)
	e := ending{leader, Family(leader), childless}
	Signal(e.asked, syscall.SIGTERM, syscall.SIGCONT)
	if e.within(min(grace, stragglerDelay)) {
		return nil
	}
	Signal(e.stragglers(e.remaining()), syscall.SIGTERM, syscall.SIGCONT)
	if e.within(time.Until(killAt)) {
		return nil
	}
	giveUpAt := time.Now().Add(killPatience)
	for pause := pollInterval; time.Now().Before(giveUpAt); pause += pollInterval {
		e.kill()
		if e.within(min(pause, time.Until(giveUpAt))) {
			return nil
		}
	}
	for _, p := range e.remaining() {
		survivors = append(survivors, p.PID)
	}
	return survivors
}

type ending struct {
	leader    int
	asked     []Process // those that got the first SIGTERM
	childless <-chan struct{}
}

// remaining includes a daemon whose only tie was a parent that SIGTERM has ended.
func (e ending) remaining() []Process { return tableSince(time.Now()).family(e.leader, e.asked...) }

// kill also goes by groups, since a process that keeps forking is another by the
// time that it has been found. A scan of a busy machine never meets it, so the
// leader's children, dead ones included, are asked first.
func (e ending) kill() {
	for _, pid := range children(e.leader) {
		if group, err := syscall.Getpgid(pid); err == nil {
			e.killGroup(group)
		}
	}
	remaining := e.remaining()
	for _, p := range remaining {
		e.killGroup(p.Group)
	}
	Signal(remaining, syscall.SIGKILL)
}

// killGroup takes the group of one of the family. It holds no stranger, since its
// session is the leader's or was begun by a descendant.
func (e ending) killGroup(group int) {
	if group != e.leader && group > 1 {
		_ = syscall.Kill(-group, syscall.SIGKILL) // as for Signal
	}
}

// stragglers returns the orphans that were not asked to end. The new children
// of a live parent are left in peace: they are its clean-up.
func (e ending) stragglers(remaining []Process) []Process {
	members := map[int]bool{}
	for _, p := range remaining {
		members[p.PID] = true
	}
	return slices.DeleteFunc(remaining, func(p Process) bool { return members[p.Parent] || slices.ContainsFunc(e.asked, p.is) })
}

// within reports whether the family is gone within the limit.
func (e ending) within(limit time.Duration) bool {
	timeout := time.After(limit)
	select {
	case <-e.childless:
	case <-timeout:
		return false
	}
	for len(e.remaining()) > 0 {
		select {
		case <-time.After(pollInterval):
		case <-timeout:
			return false
		}
	}
	return true
}
