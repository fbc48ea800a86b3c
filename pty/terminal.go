// Package pty runs one command on a pseudo-terminal, under a supervisor that
// knows all its descendants. It knows nothing of tasks.
//
// A program that imports this package re-executes itself as that supervisor.
package pty

import (
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Terminal is a command on a terminal. It lives until Close, which may be long
// after the shell has exited. Its methods are safe for concurrent use, unless
// they say otherwise, and do nothing once it is closed.
type Terminal struct {
	master     *os.File
	link       *os.File // the socket to the supervisor
	supervisor *os.Process
	shell      int
	grace      time.Duration
	workers    sync.WaitGroup

	exited chan struct{} // closed once exit is set, or can never be
	exit   *Exit
	gone   chan struct{} // closed once no process remains, or the supervisor is lost
	lost   bool          // set before gone closes
	reaped chan struct{}

	reader
	expected
	keyboard
	probe    *probe.Probe
	interest probe.Interest // as of the last Observe

	life   sync.RWMutex // keeps Close from reaping the supervisor while Signal uses its id
	closed bool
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
func (t *Terminal) follow() {
	for {
		event, err := supervisor.ReadEvent(t.link)
		switch {
		case err != nil:
			t.lost = true
			close(t.gone)
			if t.exit == nil {
				close(t.exited)
			}
			return
		case event.Kind == supervisor.Empty:
			close(t.gone)
			return
		case event.Kind == supervisor.ExitedAlone:
			t.exit = exitOf(syscall.WaitStatus(event.Value))
			close(t.gone)
			close(t.exited)
			return
		case event.Kind == supervisor.Exited:
			t.exit = exitOf(syscall.WaitStatus(event.Value))
			close(t.exited)
		default:
			select {
			case t.reaped <- struct{}{}:
			default:
			}
		}
	}
}

func exitOf(status syscall.WaitStatus) *Exit {
	if !status.Signaled() {
		return &Exit{Code: status.ExitStatus(), At: time.Now()}
	}
	name := unix.SignalName(status.Signal())
	if name == "" {
		name = status.Signal().String() // real-time signals have only numbers
	}
	return &Exit{Code: 128 + int(status.Signal()), Signal: name, At: time.Now()}
}

// Resize sets the terminal's size, which sends SIGWINCH to the foreground.
func (t *Terminal) Resize(cols, rows int) {
	t.control(func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}) // fails only when hung up
	})
}

// Close gives the sink the last output, lets daemons that remain live on, and
// frees the terminal. Call Stop first to end them. Call Close once.
func (t *Terminal) Close() {
	t.Redirect(nil)
	t.stopReading()
	t.life.Lock()
	t.closed = true
	t.life.Unlock()
	t.dismissSupervisor()
	t.stopTyping()
	t.master.Close()
	t.workers.Wait()
}

func (t *Terminal) dismissSupervisor() {
	_ = supervisor.Release(t.link) // most have left already
	_ = t.supervisor.Signal(syscall.SIGCONT)
	_, _ = t.supervisor.Wait()
	t.link.Close()
}

// control runs f with the master's descriptor, unless that is closed.
func (t *Terminal) control(f func(fd int)) {
	if conn, err := t.master.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// modes returns the terminal's modes; all are off once it is closed.
func (t *Terminal) modes() (modes unix.Termios) {
	t.control(func(fd int) {
		if current, err := unix.IoctlGetTermios(fd, getTermios); err == nil {
			modes = *current
		}
	})
	return modes
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
