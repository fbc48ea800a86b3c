package pty

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/pty/internal/supervisor"
)

// custody is a terminal's hold on its supervisor. The supervisor's id names the
// command's processes only until it is dismissed or serves another command, so
// whatever uses that id does so inside with.
type custody struct {
	spares spares
	since  time.Time
	kept   atomic.Bool // the supervisor will serve no other command

	mu      sync.RWMutex        // taken before the launcher's
	process *supervisor.Process // nil once handed back or dismissed
}

// keep rules out that the supervisor is handed back from now on. It never blocks.
func (c *custody) keep() { c.kept.Store(true) }

// with runs f unless the supervisor is no longer this terminal's. Several may run at once.
func (c *custody) with(f func(*supervisor.Process)) {
	c.keep()
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.process != nil {
		f(c.process)
	}
}

// handBack offers an idle supervisor to the next command, if this one was never
// typed into, looked at or signalled. It never blocks.
func (c *custody) handBack() {
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if c.process != nil && !c.kept.Load() && c.spares.offer(c.process, time.Since(c.since)) {
		c.process = nil
	}
}

// dismiss waits for the calls of with, then for the supervisor to leave.
func (c *custody) dismiss() {
	c.mu.Lock()
	process := c.process
	c.process = nil
	c.mu.Unlock()
	if process != nil {
		process.Dismiss()
	}
}

// spares is where a terminal gets its supervisor, and may leave it.
type spares interface {
	// take returns nil if none waits.
	take() *supervisor.Process
	// offer reports whether it has taken over an idle supervisor, which has served for the given time.
	offer(process *supervisor.Process, served time.Duration) bool
}

type noSpares struct{}

func (noSpares) take() *supervisor.Process                     { return nil }
func (noSpares) offer(*supervisor.Process, time.Duration) bool { return false }
