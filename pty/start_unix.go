//go:build unix

package pty

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/dialect"
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

func start(c Command, sink Sink, spares *Launcher) (*Terminal, error) {
	if err := checkDir(c.Dir); err != nil {
		return nil, fmt.Errorf("cannot enter the directory %s: %w", c.Dir, err)
	}
	device, theirs, err := openDevice(c)
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer theirs.Close()
	script := dialect.Script{
		Shell: c.Shell, Text: c.Script, Env: environment(c, device.path), Terminal: !c.Pipes,
		Carry: c.Carry, Bindings: c.Bindings, IsSecret: c.IsSecret,
	}
	files, reportPath := []*os.File{theirs}, ""
	var carrier *carrier
	if script.IsPOSIX() {
		var report *os.File
		carrier, report, err = newCarrier(c, script)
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
	if c.Umask != nil {
		order.SetUmask, order.Umask = true, *c.Umask
	}
	order.Args, order.Env = script.Invocation(reportPath)
	process, shell, box, err := runIn(c.Sandbox, spares, order, files...)
	if err != nil {
		carrier.close()
		device.close()
		return nil, err
	}

	t := newTerminal(c, device, process, spares)
	t.shell, t.adopted, t.box, t.carrier = shell, process.AdoptsOrphans, box, carrier
	t.probe = probe.New(t.session, device.path, t.family)
	t.reader = startReader(device, sink, &t.keyboard, carrier.beforeOutput())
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

// runIn is run within the profile's sandbox, if there is one. The supervisor
// stays outside, where no process of the command can signal or trace it.
func runIn(profile *sandbox.Profile, spares *Launcher, order supervisor.Order, files ...*os.File) (process *supervisor.Process, shell int, box *sandbox.Box, err error) {
	if profile == nil {
		process, shell, err = run(spares.take(), order, files...)
		return process, shell, nil, err
	}
	box, err = profile.Prepare(sandbox.Program{Path: order.Path, Args: order.Args, Env: order.Env, Dir: order.Dir})
	if err != nil {
		return nil, 0, nil, fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	launch, shellPath := box.Launch, order.Path
	order.Path, order.Args, order.Env, order.Dir, order.Sys = launch.Path, launch.Args, launch.Env, launch.Dir, launch.Sys
	if launch.Link != nil {
		order.PassLast = true
		files = append(files, launch.Link)
	}
	process, shell, err = run(spares.take(), order, files...)
	if err != nil {
		box.Abandon()
		return nil, 0, nil, err
	}
	if err := box.Confirm(); err != nil {
		process.Abandon()
		process.Dismiss()
		return nil, 0, nil, fmt.Errorf("cannot run the shell %s: %w", shellPath, err)
	}
	return process, shell, box, nil
}
