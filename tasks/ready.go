package tasks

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
	// portInterval is the least time between two looks at a task's ports, and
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

// readiness finds out when a task is ready, at which URL, and when it no longer is.
type readiness struct {
	task      *Task
	terminal  observer
	pattern   *regexp.Regexp // if set, nothing is ready before a line matches
	matched   bool
	matchedTo linelog.Cursor

	printed    addresses
	port       int  // it has told of this one and listens on it; 0 if there is none
	served     bool // it has had such a port
	searchedTo linelog.Cursor

	portsDue bool // text or processes have changed since portsAt
	portsAt  time.Time
}

// readText looks in new output for local URLs and for the pattern.
func (r *readiness) readText() {
	stage, url := r.task.running(), r.task.Snapshot().URL
	if r.pattern != nil && !r.matched {
		r.matched = stage.ready || r.patternMatched(r.task.ending)
		if !r.matched {
			return
		}
	}
	r.portsDue = true
	if url != "" {
		return
	}
	r.printed = r.task.output.printedAddresses()
	if r.matched && !r.served {
		r.publish(true, r.likeliestURL())
	}
}

// patternMatched reports whether a line since the last call matches the ready pattern.
func (r *readiness) patternMatched(abort func() bool) bool {
	view := r.task.output.view()
	matched := view.Match(r.matchedTo, r.pattern, abort)
	if !abort() {
		r.matchedTo = view.End()
	}
	return matched
}

// likeliestURL prefers the task's own address to one that it only mentions. A
// lone one is taken on trust, since a container's port is not the task's.
func (r *readiness) likeliestURL() string {
	switch len(r.printed) {
	case 0:
		return ""
	case 1:
		return r.printed[0].url
	default:
		r.terminal.Observe()
		return cmp.Or(r.printed.listenedOn(r.terminal.Ports()).url, r.printed[0].url)
	}
}

// wantsPortsWhileBusy reports whether a task that prints should be looked at for its ports.
func (r *readiness) wantsPortsWhileBusy() bool {
	interval := busyPortInterval
	if len(r.printed) > 0 && !r.task.running().ready {
		interval = portInterval
	}
	return r.portsDue && time.Since(r.portsAt) >= interval
}

// readPorts makes the task ready while the processes that were seen listen on a
// port that it has told of. Unless urgent, it does nothing soon after its last time.
func (r *readiness) readPorts(seen pty.Activity, urgent bool) {
	if r.pattern != nil && !r.matched {
		return
	}
	r.portsDue = r.portsDue || seen.Stirred
	if !r.portsDue || !urgent && time.Since(r.portsAt) < portInterval {
		return
	}
	r.portsDue, r.portsAt = false, time.Now()
	ports := r.terminal.Ports()
	if slices.Contains(ports, r.port) && r.task.Snapshot().URL != "" {
		return
	}
	found := r.findOwnAddress(ports)
	r.port = found.port
	r.served = r.served || found.port != 0
	if r.served {
		r.publish(found.port != 0, found.url)
	}
}

// findOwnAddress has no URL for a port that was only named, and is zero if the task told of none of the ports.
func (r *readiness) findOwnAddress(ports []int) address {
	if len(ports) == 0 {
		return address{}
	}
	r.printed = r.task.output.printedAddresses()
	if found := r.printed.listenedOn(ports); found.port != 0 {
		return found
	}
	if slices.Contains(ports, r.port) {
		return address{port: r.port}
	}
	if r.matched && !r.served && len(r.printed) > 0 {
		return address{} // its URL stands on trust
	}
	view, since := r.task.output.view(), r.searchedTo
	r.searchedTo = view.End()
	giveUpAt := time.Now().Add(searchLimit)
	for _, port := range ports[:min(len(ports), maxUnnamedPorts)] {
		told := regexp.MustCompile(fmt.Sprintf(announcement, port))
		if slices.ContainsFunc(view.Last(recentLines), told.MatchString) || view.Match(since, told, func() bool { return time.Now().After(giveUpAt) }) {
			return address{port: port}
		}
	}
	return address{}
}

func (r *readiness) publish(ready bool, url string) {
	r.task.update(func(s *state) {
		if stage, is := s.stage.(running); is {
			stage.ready = ready
			stage.watching = stage.watching && r.port == 0
			s.stage, s.url = stage, url
		}
	})
}
