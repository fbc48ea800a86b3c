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

// Launcher starts commands without waiting for a supervisor to come up. From
// its first Start on it keeps one spare, which costs a process and a descriptor,
// and leaves by itself if the program dies. It is safe for concurrent use.
type Launcher struct {
	quickLimit time.Duration
	refilling  sync.Mutex // held while a spare is being started; taken before mu

	mu     sync.Mutex // nothing blocks under it
	spare  *supervisor.Process
	refill *time.Timer // nil before the first Start
	closed bool
}

// NewLauncher returns a launcher that has no spare yet.
func NewLauncher() *Launcher { return &Launcher{quickLimit: quickLimit} }

// Start runs the command and returns once its shell is executing. Output goes to the sink
// from then on. After an error nothing is left running. It works after Close too, without a spare.
func (l *Launcher) Start(c Command, sink Sink) (*Terminal, error) {
	defer l.scheduleRefill()
	return start(c, sink, l)
}

// Close ends the spare, and returns when it is gone. Terminals are not affected.
// It is safe to repeat.
func (l *Launcher) Close() {
	l.refilling.Lock()
	defer l.refilling.Unlock()
	l.mu.Lock()
	l.closed = true
	if l.refill != nil {
		l.refill.Stop()
	}
	l.mu.Unlock()
	if spare := l.take(); spare != nil {
		spare.Dismiss()
	}
}

// take returns nil if no spare waits.
func (l *Launcher) take() *supervisor.Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	spare := l.spare
	l.spare = nil
	return spare
}

// offer reports whether it has taken over an idle supervisor, which has served for the given time.
func (l *Launcher) offer(process *supervisor.Process, served time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.spare != nil || served > l.quickLimit {
		return false
	}
	l.spare = process
	return true
}

// scheduleRefill leaves a quick command the processors, and the time to give its supervisor back.
func (l *Launcher) scheduleRefill() {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
	case l.refill == nil:
		l.refill = time.AfterFunc(l.quickLimit, l.startSpare)
	default:
		l.refill.Reset(l.quickLimit)
	}
}

func (l *Launcher) startSpare() {
	l.refilling.Lock()
	defer l.refilling.Unlock()
	l.mu.Lock()
	wanted := !l.closed && l.spare == nil
	l.mu.Unlock()
	if !wanted {
		return
	}
	// The next Start tries again, and reports the error.
	if process, err := supervisor.Spawn(); err == nil && !l.offer(process, 0) {
		process.Dismiss()
	}
}
