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
	None       Interest = iota
	MayListen           // one seems to listen, but would seem so too if it wanted nothing
	ReadsAside          // a thread is blocked until there is input, while its program works on
	Listens             // the terminal is among the things that one waits for
	Reads               // one is blocked until there is input
)

// Findings are what the processes wait for.
type Findings struct {
	Interest Interest
	Timeout  time.Duration // after which a listener goes on by itself; 0 if never or unknown
	Dormant  bool          // they wait for a file to change, and for nothing else
	Timers   bool          // but some thread of the watcher will go on by itself
}

// waitKind says in which way a thread is held up.
type waitKind int

const (
	working waitKind = iota // it runs, sleeps, waits for a child, or does anything not below
	parked                  // on a lock or a signal, as the helpers of a runtime are
	reading                 // in a read, select or poll
	looping                 // in an event loop's set, which may hold what it has stopped wanting
)

// What a wait's sources can be, beside the path of a device.
const (
	ownTerminal = "/dev/tty"
	socket      = "socket"
	fileChanges = "file changes"
)

// wait is what one thread is doing.
type wait struct {
	first   bool // it is the process's first thread
	renamed bool // its name is not the process's
	kind    waitKind
	sources []string // what it waits to become readable
	timed   bool
	timeout time.Duration // 0 if unknown
}

// works is false for a thread that waits for nothing but its own process.
func (w wait) works() bool {
	return w.kind == working || w.kind != parked && (w.timed || slices.Contains(w.sources, socket))
}

// endsByItself is false for a limit so long that it only keeps a runtime alive.
func (w wait) endsByItself() bool {
	return w.kind == working || w.timed && w.timeout < time.Minute
}

// ownTimeout leaves out an event loop's, which may be that of any of its timers.
func (w wait) ownTimeout() time.Duration {
	if w.kind == looping {
		return 0
	}
	return w.timeout
}

// member is a process with its threads' waits, which are nil if the system does not show them.
type member struct {
	proc.Process
	waits    []wait
	children []proc.Process
}

// Look finds out what the family of the last Refresh waits for. keys says that line mode is off.
func (p *Probe) Look(keys bool) Findings {
	members := make([]member, len(p.family))
	children := map[int][]proc.Process{}
	for _, process := range p.family {
		children[process.Parent] = append(children[process.Parent], process)
	}
	for i, process := range p.family {
		members[i] = member{process, waitsOf(process), children[process.PID]}
	}
	var found Findings
	found.Dormant, found.Timers = p.dormant(members)
	if p.terminal == "" {
		return found
	}
	for _, m := range members {
		interest, timeout := p.interestOf(m, keys)
		if interest == Listens && m.relays() {
			interest = relayedInterest(members, m)
		}
		if interest > found.Interest {
			found.Interest, found.Timeout = interest, timeout
		}
	}
	return found
}

func (p *Probe) interestOf(m member, keys bool) (Interest, time.Duration) {
	switch {
	case m.Stopped:
		return None, 0
	case m.waits == nil:
		return p.hiddenInterest(keys), 0
	}
	strongest, timeout := None, time.Duration(0)
	for _, w := range m.waits {
		if !slices.Contains(w.sources, p.terminal) && (m.Session != p.leader || !slices.Contains(w.sources, ownTerminal)) {
			continue
		}
		interest := m.interestIn(w, keys)
		switch {
		case interest == Reads || interest == ReadsAside:
		case keys:
			p.tookKeys[m.PID] = true
		case p.tookKeys[m.PID]:
			interest = None // it has put the terminal back, and so is done
		}
		if interest > strongest {
			strongest, timeout = interest, w.ownTimeout()
		}
	}
	return strongest, timeout
}

// hiddenInterest is for a process whose waits the system does not show. Leaving
// line mode is then the sign of wanting keys.
func (p *Probe) hiddenInterest(keys bool) Interest {
	switch blocked, known := HasBlockedReader(p.terminal); {
	case blocked:
		return Reads
	case keys:
		return Listens
	case known:
		return None
	default:
		return MayListen
	}
}

// interestIn judges a wait that includes the terminal.
func (m member) interestIn(w wait, keys bool) Interest {
	switch {
	case w.kind == looping && !keys && m.hasWork():
		// Node keeps the terminal in its set long after it has stopped reading.
		return MayListen
	case w.kind == looping || w.timed || len(w.sources) > 1:
		return Listens
	case w.first || !w.renamed && !m.worksBeside():
		// In Java and Go, the program's main line need not be on the first thread.
		return Reads
	default:
		return ReadsAside
	}
}

// hasWork reports whether anything but the terminal keeps the process alive.
func (m member) hasWork() bool {
	return len(m.children) > 0 || slices.ContainsFunc(m.waits, wait.works)
}

// worksBeside also counts a first thread that has set itself a time limit.
func (m member) worksBeside() bool {
	return slices.ContainsFunc(m.waits, func(w wait) bool { return w.works() || w.first && w.timed })
}

// relays reports whether the process only passes keys on to a terminal of its child's, as sudo and script do.
func (m member) relays() bool {
	return m.Threads == 1 && slices.ContainsFunc(m.children, func(child proc.Process) bool {
		return child.Terminal != 0 && child.Terminal != m.Terminal
	})
}

// relayedInterest goes by the processes on other terminals than the relay's.
func relayedInterest(members []member, relay member) Interest {
	for _, m := range members {
		if m.Terminal == 0 || m.Terminal == relay.Terminal {
			continue
		}
		inner := terminalPath(m.Terminal)
		for _, w := range m.waits {
			if w.kind == reading && len(w.sources) == 1 && (w.sources[0] == inner || w.sources[0] == ownTerminal) {
				return m.interestIn(w, true)
			}
		}
	}
	return MayListen
}

// dormant reports whether a process of the session waits for files without a
// time limit, and all the others wait for it or for their children.
func (p *Probe) dormant(members []member) (found, timers bool) {
	awaitsFiles := func(w wait) bool { return !w.endsByItself() && slices.Contains(w.sources, fileChanges) }
	awaitsInput := func(w wait) bool { return w.kind == reading && !w.timed }
	for _, m := range members {
		switch {
		case m.Session != p.leader:
		case slices.ContainsFunc(m.waits, awaitsFiles) && !followsLog(m.Process):
			found, timers = true, timers || slices.ContainsFunc(m.waits, wait.endsByItself)
		case len(m.children) == 0 && !slices.ContainsFunc(m.waits, awaitsInput):
			return false, false
		}
	}
	return found, timers
}

// followsLog knows the programs that are told of changes only to print them.
func followsLog(p proc.Process) bool { return p.Name == "tail" || p.Name == "journalctl" }
