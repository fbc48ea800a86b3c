package tasks

import (
	"cmp"
	"regexp"
	"time"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

// portInterval is the least time between two looks at a task's ports.
const portInterval = 200 * time.Millisecond

// readiness finds out when a task is ready, and at which URL.
type readiness struct {
	task      *Task
	terminal  observer
	pattern   *regexp.Regexp // if nil, a printed URL that is listened on decides
	matchedTo linelog.Cursor

	printed  addresses // the candidates, until the task has its URL
	portsDue bool      // text or processes have changed since portsAt
	portsAt  time.Time
}

// readText looks in new output for local URLs and for the pattern.
func (r *readiness) readText() {
	if r.task.Snapshot().URL != "" {
		return
	}
	if r.pattern == nil {
		r.printed = r.task.output.printedAddresses()
		r.portsDue = len(r.printed) > 0
	} else if r.task.running().ready || r.patternMatched(r.task.ending) {
		r.declare(r.likeliestURL())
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
	switch printed := r.task.output.printedAddresses(); len(printed) {
	case 0:
		return ""
	case 1:
		return printed[0].url
	default:
		r.terminal.Observe()
		return cmp.Or(printed.listenedOn(r.terminal.Ports()), printed[0].url)
	}
}

func (r *readiness) wantsPorts() bool { return r.portsDue && time.Since(r.portsAt) >= portInterval }

// readPorts makes the task ready if the processes that were seen listen on a printed URL's port.
func (r *readiness) readPorts(seen pty.Activity) {
	r.portsDue = r.portsDue || seen.Stirred && len(r.printed) > 0
	if !r.wantsPorts() {
		return
	}
	r.portsDue, r.portsAt = false, time.Now()
	if url := r.printed.listenedOn(r.terminal.Ports()); url != "" {
		r.declare(url)
	}
}

func (r *readiness) declare(url string) {
	r.printed = nil
	r.task.update(func(s *state) {
		if stage, is := s.stage.(running); is {
			stage.ready = true
			s.stage, s.url = stage, url
		}
	})
}
