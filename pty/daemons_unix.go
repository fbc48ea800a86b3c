//go:build unix

package pty

import (
	"slices"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// maxRemains is how many commands of a chat may have daemons, each at the cost of a
// supervisor, a thread and two descriptors. Those of a further one end with it.
const maxRemains = 64

// remains are the daemons of a closed terminal. Their supervisor stays, so that they
// are known to be the chat's. They end with the chat or the server, whose answers to their
// system calls they cannot do without.
type remains struct {
	handle handle
	grace  time.Duration
	gone   <-chan struct{}
	ended  chan struct{} // closed to give up on processes that outlived SIGKILL
	freed  chan struct{} // closed once the supervisor is gone
}

// takeOver stands in for dismissing the supervisor of a terminal that closes.
func (c *chat) takeOver(t *Terminal) {
	left := &remains{grace: t.grace, gone: t.gone, ended: make(chan struct{}), freed: make(chan struct{})}
	left.handle.process = t.handle.take()
	free := func() {
		t.box.Close()
		left.handle.dismiss()
		t.follower.Wait()
		c.release(left)
		c.leave()
		close(left.freed)
	}
	if isClosed(t.gone) || !t.adopted || t.Exit() == nil {
		free()
		return
	}
	kept := c.hold(left)
	go func() {
		select {
		case <-left.gone:
		case <-left.ended:
		}
		free()
	}()
	if !kept {
		left.end()
	}
}

func (c *chat) hold(left *remains) bool {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	if c.closed || len(c.left) >= maxRemains {
		return false
	}
	c.left = append(c.left, left)
	return true
}

func (c *chat) release(left *remains) {
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	c.left = slices.DeleteFunc(c.left, func(other *remains) bool { return other == left })
}

// end ends the daemons as Stop would, and returns when their supervisor is gone. Call it once.
func (r *remains) end() {
	r.handle.with(func(process *supervisor.Process) {
		process.Wake()
		proc.End(process.PID, r.grace, r.gone)
	})
	close(r.ended)
	<-r.freed
}

func (s *sandboxes) daemons(id string) (daemons []Daemon) {
	var all []*remains
	s.mu.Lock()
	if c := s.chats[id]; c != nil {
		all = slices.Clone(c.left)
	}
	s.mu.Unlock()
	now := time.Now()
	for _, left := range all {
		left.handle.with(func(process *supervisor.Process) {
			for _, p := range proc.FamilySince(process.PID, now) {
				if p.Parent == process.PID {
					daemons = append(daemons, Daemon{p.PID, p.Name})
				}
			}
		})
	}
	return daemons
}
