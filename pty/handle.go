package pty

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/pty/internal/supervisor"
)

// handle is a terminal's hold on its supervisor. The supervisor's id names the
// command's processes only until it is dismissed or serves another command, so
// whatever uses that id does so inside with.
type handle struct {
	spares *spares
	since  time.Time
	kept   atomic.Bool // the supervisor will serve no other command

	mu      sync.RWMutex        // taken before the launcher's
	process *supervisor.Process // nil once handed back or dismissed
}

// keep rules out that the supervisor is handed back from now on. It never blocks.
func (h *handle) keep() { h.kept.Store(true) }

// with runs f unless the supervisor is no longer this terminal's. Several may run at once.
func (h *handle) with(f func(*supervisor.Process)) {
	h.keep()
	h.mu.RLock()
	defer h.mu.RUnlock()
	if h.process != nil {
		f(h.process)
	}
}

// handBack offers an idle supervisor to the next command, if this one was never
// typed into, looked at or signalled. It never blocks.
func (h *handle) handBack() {
	if !h.mu.TryLock() {
		return
	}
	defer h.mu.Unlock()
	if h.process != nil && !h.kept.Load() && h.spares.offer(h.process, time.Since(h.since)) {
		h.process = nil
	}
}

// take waits for the calls of with, and gives the supervisor up. It is nil if that was done before.
func (h *handle) take() *supervisor.Process {
	h.mu.Lock()
	defer h.mu.Unlock()
	process := h.process
	h.process = nil
	return process
}

// dismiss waits for the calls of with, then for the supervisor to leave.
func (h *handle) dismiss() {
	if process := h.take(); process != nil {
		process.Dismiss()
	}
}
