// Package pty runs one command on a pseudo-terminal, under a supervisor that
// knows all its descendants. It knows nothing of tasks.
//
// A program that imports this package re-executes itself as that supervisor.
package pty

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Terminal is a command on a terminal. It lives until Close, which may be long
// after the shell has exited, and holds two descriptors and no thread. Its
// methods are safe for concurrent use, unless they say otherwise, and do nothing
// once it is closed.
//
// The reader, the keyboard and the handle each have a lock, and none is taken
// under another, but for the carrier's under the reader's. A sink runs under none of them, but Redirect and Close wait for it.
type Terminal struct {
	device  device
	shell   int  // also the id of its process group
	session int  // the supervisor's id; see handle
	adopted bool // the supervisor takes in orphans
	grace   time.Duration

	// These are nil without a sandbox.
	box      *sandbox.Box
	handOver func() // gives the supervisor to the command's chat, in place of dismissing it

	handle   handle
	reader   *reader
	piped    *reader        // of an Exec's pipe, or nil; it shares the reader's lock
	copy     io.WriteCloser // of an Exec
	keyboard keyboard
	carrier  *carrier // nil if the shell can report nothing

	follower sync.WaitGroup
	exited   chan struct{} // closed once exit is set, or can never be
	exit     *Exit
	gone     chan struct{} // closed once no process remains, or the supervisor is lost
	lost     bool          // set before gone closes
	reaped   chan struct{}

	promoted atomic.Int64 // the process group that was last given the foreground; 0 if none

	// These belong to the caller of Observe.
	probe *probe.Probe
	found probe.Findings
	modes modes // as they were for those
}

// Exit is how the shell ended.
type Exit struct {
	Code   int    // 128 plus the signal's number, if one killed it
	Signal string // such as "SIGKILL"; empty if it exited
	At     time.Time
}

// PID returns the shell's process id.
func (t *Terminal) PID() int { return t.shell }

// Exited is closed when the shell has ended or the supervisor is lost.
func (t *Terminal) Exited() <-chan struct{} { return t.exited }

// Exit returns how the shell ended, or nil if that has not been seen.
func (t *Terminal) Exit() *Exit {
	if !isClosed(t.exited) {
		return nil
	}
	return t.exit
}

// Gone is closed when no process remains or the supervisor is lost.
func (t *Terminal) Gone() <-chan struct{} { return t.gone }

// Lost reports whether the supervisor died with processes in its care.
func (t *Terminal) Lost() bool { return isClosed(t.gone) && t.lost }

// Reaped receives after a process other than the shell has ended.
func (t *Terminal) Reaped() <-chan struct{} { return t.reaped }

// follow takes in the supervisor's events until its last.
func (t *Terminal) follow(process *supervisor.Process) {
	for {
		event, err := process.Next()
		switch {
		case err != nil:
			t.lost = true
			close(t.gone)
			if t.exit == nil {
				close(t.exited)
			}
			return
		case event.Kind == supervisor.Empty:
			t.device.flush()
			close(t.gone)
			return
		case event.Kind == supervisor.ExitedAlone:
			if event.Reusable {
				t.handle.handBack() // before anyone learns of the exit, and starts the next command
			}
			t.exit = exitOf(event.Value)
			t.device.flush()
			close(t.gone)
			close(t.exited)
			return
		case event.Kind == supervisor.Exited:
			t.exit = exitOf(event.Value)
			close(t.exited)
		default:
			select {
			case t.reaped <- struct{}{}:
			default:
			}
		}
	}
}

// Resize sets the terminal's size, which sends SIGWINCH to the foreground.
func (t *Terminal) Resize(cols, rows int) { t.device.resize(cols, rows) }

// Close gives the sink the last output, lets daemons that remain live on, and
// frees the terminal. Those in a sandbox live until their chat closes. Call Stop
// first to end them. Call Close once.
func (t *Terminal) Close() {
	t.Redirect(nil)
	if t.handOver != nil {
		t.handOver()
	} else {
		t.handle.dismiss()
		t.follower.Wait()
	}
	t.release()
}

// release frees what a terminal holds beside its supervisor.
func (t *Terminal) release() {
	t.carrier.close()
	if t.piped != nil {
		t.piped.closePipe()
		t.copy.Close()
	}
	t.reader.close()
	t.keyboard.stop()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
