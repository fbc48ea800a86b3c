// Package probe asks the operating system what the processes on a terminal are
// doing: whether they read it, and which ports they listen on.
package probe

import (
	"slices"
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
	Reads            // one is blocked reading it
)

// staleness is how old a shared scan of the machine's processes may be.
const staleness = 50 * time.Millisecond

// Probe looks at the family of one session leader. It is not safe for
// concurrent use.
type Probe struct {
	leader   int
	terminal string // the device's path

	family    []proc.Process
	cpu       time.Duration // what the family had used at lookedAt
	lookedAt  time.Time
	confirmed bool // two looks in a row found the same
}

// New returns a probe for the session that leader has on the terminal.
func New(leader int, terminal string) *Probe {
	return &Probe{leader: leader, terminal: terminal}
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
	family := proc.FamilySince(p.leader, since)
	cpu, ok := cpuTime(family)
	// One look is not enough: a fork may fall between its scan and its clocks.
	p.confirmed = ok && len(family) > 0 && cpu == p.cpu && slices.Equal(family, p.family)
	p.family, p.cpu, p.lookedAt = family, cpu, time.Now()
	return true
}

// Family returns the processes that the last Refresh found.
func (p *Probe) Family() []proc.Process { return p.family }

// Interest returns the strongest interest of any process in the terminal.
func (p *Probe) Interest() Interest {
	strongest := None
	for _, member := range p.family {
		strongest = max(strongest, p.interestOf(member))
	}
	return strongest
}

// Ports returns the TCP ports that the family listens on.
func (p *Probe) Ports() []int {
	if len(p.family) == 0 {
		return nil
	}
	return listeningPorts(p.family)
}
