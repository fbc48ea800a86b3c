package pty

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/dialect"
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Command says what to run. None of its strings may hold a NUL.
type Command struct {
	Shell      string // the path of a POSIX shell
	Script     string // run as with -c
	Dir        string
	Env        []string
	Cols, Rows int
	Grace      time.Duration // between SIGTERM and SIGKILL

	// Pipes runs it without a terminal: its input is empty, both its outputs go
	// to the sink as they were written, and Type fails.
	Pipes bool
	// Carry has the shell report its last directory and variables; see Carried.
	// It may take a third descriptor.
	Carry bool
	// Sandbox, if not nil, confines it; Start fails if that cannot be done.
	Sandbox *sandbox.Profile
}

// Start runs the command and returns once its shell is executing. Output goes
// to the sink from then on. After an error nothing is left running. A Launcher
// does the same, sooner.
func Start(c Command, sink Sink) (*Terminal, error) { return start(c, sink, noSpares{}) }

func start(c Command, sink Sink, spares spares) (*Terminal, error) {
	if err := checkDir(c.Dir); err != nil {
		return nil, fmt.Errorf("cannot enter the directory %s: %w", c.Dir, err)
	}
	device, theirs, err := openDevice(c)
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer theirs.Close()
	script := dialect.Script{Shell: c.Shell, Text: c.Script, Env: environment(c, device.path)}
	files, reportPath := []*os.File{theirs}, ""
	var carrier *carrier
	if c.Carry && script.IsPOSIX() {
		var report *os.File
		carrier, report, err = newCarrier(c.Dir, script)
		if err != nil {
			device.close()
			return nil, fmt.Errorf("cannot open a terminal: %w", err)
		}
		if report != nil {
			defer report.Close()
			files, reportPath = append(files, report), report.Name()
		}
	}
	order := supervisor.Order{Path: c.Shell, Dir: c.Dir, Grace: c.Grace, Pipes: c.Pipes}
	order.Args, order.Env = script.Invocation(reportPath)
	process, shell, box, err := runIn(c.Sandbox, spares, order, files...)
	if err != nil {
		carrier.close()
		device.close()
		return nil, err
	}

	t := &Terminal{
		device:  device,
		shell:   shell,
		session: process.PID,
		adopted: process.AdoptsOrphans,
		box:     box,
		grace:   c.Grace,
		carrier: carrier,
		custody: custody{process: process, spares: spares, since: time.Now()},
		exited:  make(chan struct{}),
		gone:    make(chan struct{}),
		reaped:  make(chan struct{}, 1),
	}
	t.keyboard.device = device
	t.probe = probe.New(t.session, device.path, t.family)
	t.reader = startReader(device, sink, &t.keyboard)
	t.follower.Go(func() { t.follow(process) })
	return t, nil
}

// environment points gpg's pinentry, which is its agent's child, at the
// command's terminal and no other. A shell that reports its directory is told
// how that was spelled, or it would resolve links and seem to have moved.
func environment(c Command, terminal string) []string {
	env := slices.DeleteFunc(slices.Clone(c.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "GPG_TTY=") || c.Carry && strings.HasPrefix(entry, "PWD=")
	})
	if terminal != "" {
		env = append(env, "GPG_TTY="+terminal)
	}
	if c.Carry {
		env = append(env, "PWD="+c.Dir)
	}
	return env
}

// run gives the order to the spare, or to a new supervisor if that is nil or has died.
func run(spare *supervisor.Process, order supervisor.Order, files ...*os.File) (process *supervisor.Process, shell int, err error) {
	process = spare
	if process == nil {
		process, err = supervisor.Spawn()
		if err != nil {
			return nil, 0, err
		}
	}
	shell, err = process.Run(order, files...)
	switch {
	case err == nil:
		return process, shell, nil
	case !errors.Is(err, supervisor.ErrUnusable):
		return nil, 0, fmt.Errorf("cannot run the shell %s: %w", order.Path, err)
	case spare != nil:
		return run(nil, order, files...)
	default:
		return nil, 0, err
	}
}
