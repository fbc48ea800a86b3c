//go:build unix

package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

// orphanPoll is how often a supervisor looks for orphans that it cannot take in.
const orphanPoll = 200 * time.Millisecond

// follow reports the ends of the command's processes. After the last it ends
// the supervisor, unless that can take another order.
func (s *supervisor) follow(c *command) {
	status := s.awaitShell(c)
	if s.alone(c) {
		close(c.childless)
		reusable := s.release(c)
		s.report(Event{Kind: ExitedAlone, Value: uint32(status), Reusable: reusable})
		// This is checked last, so that the result need not wait for it.
		if reusable && currentSettings() == s.original {
			close(c.renewed)
			return
		}
		syscall.Exit(0)
	}
	s.report(Event{Kind: Exited, Value: uint32(status)})
	for {
		if _, _, err := reap(0); err != nil {
			break
		}
		s.report(Event{Kind: Reaped})
	}
	close(c.childless)
	for !s.alone(c) {
		time.Sleep(orphanPoll)
	}
	s.report(Event{Kind: Empty})
	syscall.Exit(0)
}

func (s *supervisor) awaitShell(c *command) syscall.WaitStatus {
	for {
		pid, status, err := reap(0)
		if err != nil || pid == c.shell {
			return status
		}
		s.report(Event{Kind: Reaped})
	}
}

// alone reports whether no process of the command remains.
func (s *supervisor) alone(c *command) bool {
	if !s.adopts {
		return !proc.SessionLives(os.Getpid(), c.shell)
	}
	for {
		if pid, _, err := reap(syscall.WNOHANG); pid <= 0 {
			return errors.Is(err, syscall.ECHILD)
		}
	}
}

// release gives up the terminal of a command that has left nothing behind, and
// reports whether the supervisor could take another.
func (s *supervisor) release(c *command) bool {
	if c.last || !s.adopts || signal.Ignored(syscall.SIGTTOU) {
		return false
	}
	if !c.Pipes && leaveTerminal(c.files[0]) != nil {
		return false
	}
	for _, fd := range c.files {
		syscall.Close(fd)
	}
	return true
}

// reap collects any child. It fails when there are none.
func reap(options int) (pid int, status syscall.WaitStatus, err error) {
	for {
		pid, err = syscall.Wait4(-1, &status, options, nil)
		if !errors.Is(err, syscall.EINTR) {
			return pid, status, err
		}
	}
}
