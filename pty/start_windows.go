package pty

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/pty/internal/dialect"
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/proc"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Launcher starts commands. On Windows it keeps no spare supervisor, since each
// is born on its command's console.
type Launcher struct{}

// NewLauncher returns a launcher.
func NewLauncher() *Launcher { return &Launcher{} }

// Close has nothing to end.
func (*Launcher) Close() {}

// CloseChat has nothing to end, since there is no sandbox.
func (*Launcher) CloseChat(string) (end func()) { return func() {} }

// Daemons are known only in a sandbox.
func (*Launcher) Daemons(string) []Daemon { return nil }

type spares struct{}

func (*spares) offer(*supervisor.Process, time.Duration) bool { return false }

// Start runs the command and returns once its shell is executing. Output goes
// to the sink from then on. After an error nothing is left running.
func (*Launcher) Start(c Command, sink Sink) (*Terminal, error) {
	if c.Sandbox != nil {
		return nil, errors.New("there is no sandbox on Windows")
	}
	if c.Exec != nil {
		return nil, errors.New("on Windows, only a script can be run")
	}
	if err := checkDir(c.Dir); err != nil {
		return nil, fmt.Errorf("cannot enter the directory %s: %w", c.Dir, err)
	}
	script := dialect.Script{Shell: c.Shell, Text: c.Script, Env: c.Env}
	order, carrier, err := orderFor(c, script)
	if err != nil {
		return nil, fmt.Errorf("cannot run the shell %s: %w", c.Shell, err)
	}
	device, process, err := spawn(c)
	if err != nil {
		carrier.close()
		return nil, err
	}
	device.inputMode, device.emulated = process.InputMode, script.IsPOSIX()
	t := newTerminal(c, device, process, nil)
	t.carrier, t.probe = carrier, newProbe(c, process)
	// A new console may ask its terminal a question, and admit nobody until that is answered.
	t.reader = startReader(device, sink, &t.keyboard, nil)
	t.shell, err = process.Run(order)
	if err != nil {
		t.release()
		return nil, fmt.Errorf("cannot run the shell %s: %w", c.Shell, err)
	}
	t.follower.Go(func() { t.follow(process) })
	return t, nil
}

func newProbe(c Command, process *supervisor.Process) *probe.Probe {
	terminal := "CONIN$"
	if c.Pipes {
		terminal = ""
	}
	return probe.New(process.PID, terminal, func(time.Time) (family []proc.Process) {
		for _, pid := range process.Job.Members() {
			family = append(family, proc.Process{PID: pid, Session: process.PID})
		}
		return family
	})
}

// orderFor also returns a carrier if the command asks for one.
func orderFor(c Command, script dialect.Script) (order supervisor.Order, carrier *carrier, err error) {
	var reporter *dialect.Reporter
	if c.Carry {
		carrier, reporter, err = newCarrier(c.Dir, c.Env)
		if err != nil {
			return order, nil, err
		}
	}
	line, env, reports, err := script.NativeLine(reporter)
	if err == nil && reports {
		err = carrier.listen()
	}
	return supervisor.Order{Path: c.Shell, CommandLine: `"` + c.Shell + `" ` + line, Dir: c.Dir, Env: env}, carrier, err
}

// spawn returns a supervisor that waits for its order on a new console.
func spawn(c Command) (device, *supervisor.Process, error) {
	ours, pipe, err := openDevice(c)
	if err != nil {
		return device{}, nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	if pipe != 0 {
		defer windows.Close(pipe)
	}
	process, err := supervisor.Spawn(ours.handle, pipe)
	if err != nil {
		ours.abandon()
		return device{}, nil, err
	}
	return ours, process, nil
}

// closePipe is for an Exec, of which Windows has none.
func (*reader) closePipe() {}
