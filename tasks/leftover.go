package tasks

import (
	"errors"
	"slices"
	"time"

	"github.com/chipd/chipd/pty"
)

// leftoverTerminal is a terminal whose shell belonged to an earlier task. It
// counts as exited when its last process has ended, with no exit code.
type leftoverTerminal struct{ terminal }

func (l leftoverTerminal) Exited() <-chan struct{} { return l.Gone() }
func (leftoverTerminal) Exit() *pty.Exit           { return nil }

var errChatClosed = errors.New("the chat was closed")

// handOver passes the terminal to a new task and returns its id. It returns ""
// if the processes are to be stopped instead.
func (r *runner) handOver() string {
	ready := r.readyByPattern()
	if r.task.state.Load().stopping() || r.terminal.Lost() {
		return ""
	}
	spec := r.spec
	spec.ID, spec.Background, spec.Delivery = NewID(), true, Silent
	leftover, err := r.task.manager.create(spec, noReply, func(current load) error {
		if !slices.Contains(current.chat, r.task) {
			return errChatClosed
		}
		return nil // no limit refuses it
	})
	if err != nil {
		return ""
	}
	if leftover.beginLaunch() == nil {
		return ""
	}
	r.terminal.Redirect(r.task.sink) // so that the new task knows every address printed so far
	leftover.output.inherit(r.task.output)
	r.terminal.Redirect(leftover.sink)

	next := newRunner(leftover, leftoverTerminal{r.terminal}, spec)
	next.deadline, next.monitor.guesser.Ready = r.deadline, ready
	leftover.endLaunch(next, time.Now())
	return spec.ID
}

// readyByPattern also looks, briefly, at the lines that the monitor has not seen.
func (r *runner) readyByPattern() bool {
	if r.spec.ReadyPattern == nil {
		return false
	}
	giveUpAt := time.Now().Add(lingerPoll)
	return r.monitor.guesser.Ready || r.monitor.guesser.PatternMatched(func() bool { return time.Now().After(giveUpAt) })
}
