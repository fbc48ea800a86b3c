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

// Interest is how much the processes want input from the terminal.
type Interest int

// The kinds of interest, weakest first.
const (
	None    Interest = iota
	Unknown          // the system does not tell, for at least one process
	Listens          // the terminal is among the things that one waits for
	Reads            // one is blocked until it has input
)

// staleness is how old a shared scan of the machine's processes may be.
const staleness = 50 * time.Millisecond

// FindFamily returns the processes as they were at some moment after the given time.
type FindFamily func(since time.Time) []proc.Process

// Probe looks at the family of one session leader. It is not safe for
// concurrent use.
type Probe struct {
	leader   int
	terminal string // the device's path
	find     FindFamily

	family    []proc.Process
	cpu       time.Duration // what the family had used at lookedAt
	lookedAt  time.Time
	confirmed bool // two looks in a row found the same

	ports      []int
	portsUntil time.Time // how long they stand where every look counts as a change
	untimed    bool      // the last look had no processor times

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
		return false
	}
	since := time.Now().Add(-staleness)
	if p.lookedAt.After(since) {
		since = p.lookedAt
	}
	family := p.find(since)
	cpu, ok := cpuTime(family)
	// One look is not enough: a fork may fall between its scan and its clocks.
	p.confirmed = ok && len(family) > 0 && cpu == p.cpu && slices.Equal(family, p.family)
	p.family, p.cpu, p.lookedAt = family, cpu, time.Now()
	p.untimed = !ok
	p.watches = sync.OnceValue(func() bool { return watchesFiles(family) })
	maps.DeleteFunc(p.tookKeys, func(pid int, _ bool) bool {
		return !slices.ContainsFunc(family, func(member proc.Process) bool { return member.PID == pid })
	})
	return true
}

// Family returns the processes that the last Refresh found.
func (p *Probe) Family() []proc.Process { return p.family }

// Interest returns the strongest interest of any process in the terminal. keys
// says that line mode is off.
func (p *Probe) Interest(keys bool) Interest {
	strongest, closed := None, false
	for _, member := range p.family {
		interest := p.interestOf(member)
		switch {
		case interest != Listens:
		case keys:
			p.tookKeys[member.PID] = true
		case p.tookKeys[member.PID]:
			// It has put the terminal back, and so is done. Node's event loop
			// keeps a descriptor registered long after it has stopped reading.
			interest = None
		}
		strongest, closed = max(strongest, interest), closed || interest == Unknown
	}
	if closed && hasBlockedReader(p.terminal) {
		return Reads
	}
	return strongest
}

// WatchesFiles reports whether the family is told of changes to files.
func (p *Probe) WatchesFiles() bool { return len(p.family) > 0 && p.watches() }

// Ports returns the TCP ports that the family listens on.
func (p *Probe) Ports() []int {
	if len(p.family) == 0 {
		return nil
	}
	if began := time.Now(); !p.untimed || began.After(p.portsUntil) {
		p.ports = listeningPorts(p.family)
		p.portsUntil = time.Now().Add(20 * time.Since(began)) // on macOS it takes a program to ask
	}
	return p.ports
}
