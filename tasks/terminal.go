package tasks

import (
	"syscall"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/guess"
)

// terminal is all that a task needs of the system. pty.Terminal documents the methods.
type terminal interface {
	guess.System

	PID() int
	Exited() <-chan struct{}
	Exit() *pty.Exit
	Gone() <-chan struct{}
	Lost() bool
	Reaped() <-chan struct{}
	Occupied() bool
	Carried() (pty.Changes, bool)
	SandboxReport() sandbox.Report
	Signal(syscall.Signal)
	Stop() (survivors []int)
	Close()

	Type(text string, eof bool) error
	HidesInput() bool
	Resize(cols, rows int)
	Redirect(pty.Sink)
}

// launcher runs commands on terminals, until Close.
type launcher interface {
	Start(pty.Command, pty.Sink) (terminal, error)
	CloseChat(id string) (end func())
	Daemons(chat string) []pty.Daemon
	Close()
}

type ptyLauncher struct{ *pty.Launcher }

func newPtyLauncher() launcher { return ptyLauncher{pty.NewLauncher()} }

func (l ptyLauncher) Start(command pty.Command, sink pty.Sink) (terminal, error) {
	return l.Launcher.Start(command, sink)
}
