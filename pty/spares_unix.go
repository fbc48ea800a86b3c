//go:build unix

package pty

import (
	"sync"
	"time"

	"github.com/chipd/chipd/pty/internal/supervisor"
)

// quickLimit is how long a command may take for its supervisor to serve the
// next one. Beyond it, starting a spare is hidden behind the command. It is
// short because sudo and its like remember a password by the session.
const quickLimit = 20 * time.Millisecond

// spares keeps one supervisor waiting, from its first refill on. That costs a
// process and a descriptor, and leaves by itself if the program dies.
type spares struct {
	quickLimit time.Duration
	sandboxed  supervisor.Starter // nil outside a sandbox
	refilling  sync.Mutex         // held while a spare is being started; taken before mu

	mu     sync.Mutex // nothing blocks under it
	spare  *supervisor.Process
	refill *time.Timer // nil before the first
	closed bool
}

// close ends the spare, and returns when it is gone. It is safe to repeat.
func (s *spares) close() {
	s.refilling.Lock()
	defer s.refilling.Unlock()
	s.mu.Lock()
	s.closed = true
	if s.refill != nil {
		s.refill.Stop()
	}
	s.mu.Unlock()
	if spare := s.take(); spare != nil {
		spare.Dismiss()
	}
}

// take returns nil if no spare waits.
func (s *spares) take() *supervisor.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	spare := s.spare
	s.spare = nil
	return spare
}

// offer reports whether it has taken over an idle supervisor, which has served for the given time.
func (s *spares) offer(process *supervisor.Process, served time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.spare != nil || served > s.quickLimit {
		return false
	}
	s.spare = process
	return true
}

// scheduleRefill leaves a quick command the processors, and the time to give its supervisor back.
func (s *spares) scheduleRefill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
	case s.refill == nil:
		s.refill = time.AfterFunc(s.quickLimit, s.startSpare)
	default:
		s.refill.Reset(s.quickLimit)
	}
}

func (s *spares) startSpare() {
	s.refilling.Lock()
	defer s.refilling.Unlock()
	s.mu.Lock()
	wanted := !s.closed && s.spare == nil
	s.mu.Unlock()
	if !wanted {
		return
	}
	// The next Start tries again, and reports the error.
	if process, err := supervisor.Spawn(s.sandboxed); err == nil && !s.offer(process, 0) {
		process.Dismiss()
	}
}
