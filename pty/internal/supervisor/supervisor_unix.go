//go:build unix

package supervisor

import (
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/procfs"
	"github.com/chipd/chipd/pty/internal/proc"
)

const (
	linkDescriptor = 3
	// sandboxedVariable tells a supervisor that it shares a sandbox with its commands.
	sandboxedVariable = "CHIPD_SANDBOXED"
	// maxOrders retires a supervisor before its garbage adds up.
	maxOrders = 50
)

func init() {
	if len(os.Args) == 0 || os.Args[0] != name {
		return
	}
	if len(os.Args) != 2 || os.Args[1] != version {
		syscall.Exit(statusOtherVersion)
	}
	if link, err := newSocket(linkDescriptor); err == nil {
		if s := newSupervisor(link); os.Getenv(sandboxedVariable) == "" || confine() == nil {
			s.serve()
		}
	}
	syscall.Exit(0)
}

type supervisor struct {
	link     *socket
	adopts   bool     // orphans of the command become its children
	original settings // what its first command inherited
}

// command is an order that is being carried out.
type command struct {
	Order
	files     []int // the first is the output
	last      bool  // the supervisor takes no order after it
	shell     int
	childless chan struct{} // closed once the supervisor has no children
	renewed   chan struct{} // closed once the next command would find the supervisor as this one did
}

func newSupervisor(link *socket) *supervisor {
	// A closing terminal sends SIGHUP just when there is cleaning up to do.
	withstand(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	// The server may have inherited descriptors from its editor.
	for _, fd := range procfs.NumberedEntries("/dev/fd") {
		if fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return &supervisor{link: link, adopts: adoptOrphans(), original: currentSettings()}
}

// serve takes requests until it is released, or has ended what a server that is gone left behind.
func (s *supervisor) serve() {
	requests := gob.NewDecoder(s.link)
	var current *command
	for orders := 0; ; {
		var r request
		err := requests.Decode(&r)
		switch {
		case err != nil && current != nil:
			unfiltered(func() { proc.End(os.Getpid(), current.Grace, current.childless) })
			return
		case err != nil || r.Release:
			return
		case r.Run != nil:
			if current != nil {
				<-current.renewed // or the supervisor exits, without having accepted the order
			}
			orders++
			current = &command{Order: *r.Run, files: s.link.incoming, last: orders == maxOrders, childless: make(chan struct{}), renewed: make(chan struct{})}
			s.link.incoming = nil
			if !s.start(current) {
				return
			}
			go s.follow(current)
		case current != nil:
			unfiltered(func() { current.foreground(r.Foreground) })
		}
	}
}

// unfiltered calls f on another thread. In a sandbox this one has the commands'
// filter, whose calls nobody answers once the server is gone.
func unfiltered(f func()) {
	var running sync.WaitGroup
	running.Go(f)
	running.Wait()
}

func (s *supervisor) report(e Event) {
	_ = writeEvent(s.link, e) // a server that is gone shows on reading
}

// start reports whether the shell is executing.
func (s *supervisor) start(c *command) bool {
	if len(c.files) == 0 {
		return false // the kernel drops them when descriptors run out
	}
	accepted := Event{Kind: Accepted}
	if s.adopts {
		accepted.Value = 1
	}
	s.report(accepted)
	if err := c.launch(); err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		s.report(Event{Kind: Failed, Value: uint32(errno)})
		return false
	}
	s.report(Event{Kind: Started, Value: uint32(c.shell)})
	return true
}

func (c *command) launch() (err error) {
	output := c.files[0]
	attributes := &syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Files: []uintptr{uintptr(output), uintptr(output), uintptr(output)}}
	attributes.Sys = &syscall.SysProcAttr{}
	if c.Pipes {
		attributes.Files[0] = uintptr(syscall.Stdin) // the null device
		attributes.Sys.Setpgid = true
	} else {
		if err := unix.IoctlSetInt(output, unix.TIOCSCTTY, 0); err != nil {
			return err
		}
		attributes.Sys.Foreground, attributes.Sys.Ctty = true, output
	}
	if c.Redirected {
		if len(c.files) < 2 {
			return syscall.EMFILE // the kernel has dropped it
		}
		attributes.Files = []uintptr{uintptr(syscall.Stdin), uintptr(c.files[1]), uintptr(output)}
	}
	if c.SetUmask {
		defer syscall.Umask(syscall.Umask(c.Umask))
	}
	defer reserveProcesses()()
	c.shell, err = syscall.ForkExec(c.Path, c.Args, attributes)
	return err
}

// foreground spoils the supervisor for further orders, whose commands would ignore SIGTTOU too.
func (c *command) foreground(group int) {
	signal.Ignore(syscall.SIGTTOU) // or the kernel would refuse a process in the background
	// The kernel accepts only a group of this session.
	if group > 1 && unix.IoctlSetPointerInt(c.files[0], unix.TIOCSPGRP, group) == nil {
		_ = syscall.Kill(-group, syscall.SIGCONT) // fails only if the group has just ended
	}
}
