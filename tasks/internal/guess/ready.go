package guess

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	// portInterval is the least time between two looks at a command's ports, and
	// busyPortInterval that for one which prints and has named no URL to wait for.
	portInterval     = 200 * time.Millisecond
	busyPortInterval = time.Second
	// searchLimit is how long the output is searched for ports at one look.
	searchLimit = 20 * time.Millisecond
	// maxUnnamedPorts is how many ports are searched for, and recentLines how far back in any case.
	maxUnnamedPorts = 8
	recentLines     = 32
)

// announcement matches a line that tells of a port, which is its argument. A
// debugger's "listening on ws://" is none.
const announcement = `(?i)(\bport\W{1,3}|(https?|tcp)://[^/\s]*:|\b(listen|serv|running|start|ready|accept|bound)([^/]|/[^/])*(:| on | at ))%d\b`

// readiness is what has been found out about when a command is ready, and at which URL.
type readiness struct {
	matched   bool // some line has matched the ready pattern
	matchedTo linelog.Cursor

	printed    Addresses
	port       int  // it has told of this one and listens on it; 0 if there is none
	served     bool // it has had such a port
	searchedTo linelog.Cursor

	portsDue bool // text or processes have changed since portsAt
	portsAt  time.Time
}

// readText looks in new output for local URLs and for the pattern.
func (g *Guesser) readText() {
	if g.command.ReadyPattern != nil && !g.matched {
		g.matched = g.Ready || g.PatternMatched(g.command.Ending)
		if !g.matched {
			return
		}
	}
	g.portsDue = true
	if g.URL != "" {
		return
	}
	g.printed = g.command.Addresses()
	if g.matched && !g.served {
		g.setReady(true, g.likeliestURL())
	}
}

// PatternMatched reports whether a line since the last call matches the ready pattern.
func (g *Guesser) PatternMatched(abort func() bool) bool {
	view := g.command.Text()
	matched := view.Match(g.matchedTo, g.command.ReadyPattern, abort)
	if !abort() {
		g.matchedTo = view.End()
	}
	return matched
}

// likeliestURL prefers the command's own address to one that it only mentions. A
// lone one is taken on trust, since a container's port is not the command's.
func (g *Guesser) likeliestURL() string {
	switch len(g.printed) {
	case 0:
		return ""
	case 1:
		return g.printed[0].url
	default:
		g.command.Observe()
		return cmp.Or(g.printed.listenedOn(g.command.Ports()).url, g.printed[0].url)
	}
}

// wantsPortsWhileBusy reports whether a command that prints should be looked at for its ports.
func (g *Guesser) wantsPortsWhileBusy() bool {
	interval := busyPortInterval
	if len(g.printed) > 0 && !g.Ready {
		interval = portInterval
	}
	return g.portsDue && time.Since(g.portsAt) >= interval
}

// readPorts makes the command ready while the processes that were seen listen on a
// port that it has told of. Unless urgent, it does nothing soon after its last time.
func (g *Guesser) readPorts(seen pty.Activity, urgent bool) {
	if g.command.ReadyPattern != nil && !g.matched {
		return
	}
	g.portsDue = g.portsDue || seen.Stirred
	if !g.portsDue || !urgent && time.Since(g.portsAt) < portInterval {
		return
	}
	g.portsDue, g.portsAt = false, time.Now()
	ports := g.command.Ports()
	if slices.Contains(ports, g.port) && g.URL != "" {
		return
	}
	found := g.findOwnAddress(ports)
	g.port = found.port
	g.served = g.served || found.port != 0
	if g.served {
		g.setReady(found.port != 0, found.url)
	}
}

// findOwnAddress has no URL for a port that was only named, and is zero if the command told of none of the ports.
func (g *Guesser) findOwnAddress(ports []int) address {
	if len(ports) == 0 {
		return address{}
	}
	g.printed = g.command.Addresses()
	if found := g.printed.listenedOn(ports); found.port != 0 {
		return found
	}
	if slices.Contains(ports, g.port) {
		return address{port: g.port}
	}
	if g.matched && !g.served && len(g.printed) > 0 {
		return address{} // its URL stands on trust
	}
	view, since := g.command.Text(), g.searchedTo
	g.searchedTo = view.End()
	giveUpAt := time.Now().Add(searchLimit)
	for _, port := range ports[:min(len(ports), maxUnnamedPorts)] {
		told := regexp.MustCompile(fmt.Sprintf(announcement, port))
		if slices.ContainsFunc(view.Last(recentLines), told.MatchString) || view.Match(since, told, func() bool { return time.Now().After(giveUpAt) }) {
			return address{port: port}
		}
	}
	return address{}
}

func (g *Guesser) setReady(ready bool, url string) {
	g.Ready, g.URL, g.Watching = ready, url, g.Watching && g.port == 0
}
