// Package probe asks the operating system what the processes on a terminal are
// doing: whether they read it, and which ports they listen on.
package probe

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

// staleness is how old a shared scan of the machine's processes may be.
const staleness = 50 * time.Millisecond

// FindFamily returns the processes as they were at some moment after the given time.
type FindFamily func(since time.Time) []proc.Process

// Probe looks at the family of one session leader. It is not safe for
// concurrent use.
type Probe struct {
	leader   int
	terminal string // the device's path; empty if there is none
	find     FindFamily

	family    []proc.Process
	cpu       time.Duration // what the family had used at lookedAt
	lookedAt  time.Time
	busy      bool
	confirmed bool // two looks in a row found the same

	ports portCache

	tookKeys map[int]bool // the processes that have listened while line mode was off
	watches  func() bool  // remembers its answer until the family stirs
}

// New returns a probe for the session that leader has on the terminal.
func New(leader int, terminal string, find FindFamily) *Probe {
	return &Probe{leader: leader, terminal: terminal, find: find, tookKeys: map[int]bool{}}
}

// Refresh finds the family anew, unless nothing can have changed, and reports
// whether it did. A process that used no processor time cannot have forked,
// exited, begun a read or opened a port, so an idle task costs one system call
// per process.
func (p *Probe) Refresh() bool {
	if cpu, ok := cpuTime(p.family); ok && p.confirmed && cpu == p.cpu {
		p.busy, p.lookedAt = false, time.Now()
		return false
	}
	since := time.Now().Add(-staleness)
	if p.lookedAt.After(since) {
		since = p.lookedAt
	}
	family := p.find(since)
	cpu, ok := cpuTime(family)
	// One look is not enough: a fork may fall between its scan and its clocks.
	same := slices.Equal(family, p.family)
	p.confirmed = ok && len(family) > 0 && cpu == p.cpu && same
	p.busy = !same || cpu-p.cpu > time.Since(p.lookedAt)/10
	p.family, p.cpu, p.lookedAt = family, cpu, time.Now()
	p.watches = sync.OnceValue(func() bool {
		return slices.ContainsFunc(family, func(m proc.Process) bool { return m.Session == p.leader && !followsLog(m) && watchesFiles(m.PID) })
	})
	maps.DeleteFunc(p.tookKeys, func(pid int, _ bool) bool {
		return !slices.ContainsFunc(family, func(member proc.Process) bool { return member.PID == pid })
	})
	return true
}

// Family returns the processes that the last Refresh found.
func (p *Probe) Family() []proc.Process { return p.family }

// Busy reports whether the family used a tenth of a processor, or changed, between the last two calls of Refresh.
func (p *Probe) Busy() bool { return p.busy }

// WatchesFiles reports whether a process of the session is told of changes to files.
// Daemons do not count: Gradle's watches them during every build.
func (p *Probe) WatchesFiles() bool { return len(p.family) > 0 && p.watches() }

// Ports returns the TCP ports that the family listens on.
func (p *Probe) Ports() []int {
	if len(p.family) == 0 {
		return nil
	}
	return p.ports.of(p.family)
}
