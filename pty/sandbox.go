package pty

import (
	"fmt"
	"os"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// runIn is run within the profile's sandbox, if there is one. The supervisor
// stays outside, where no process of the command can signal or trace it.
func runIn(profile *sandbox.Profile, spares spares, order supervisor.Order, files ...*os.File) (process *supervisor.Process, shell int, box *sandbox.Box, err error) {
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

// SandboxReport returns what the command has met in its sandbox so far, or
// nothing if it has none. It reads files, and works after Close too.
func (t *Terminal) SandboxReport() sandbox.Report {
	if t.box == nil {
		return sandbox.Report{}
	}
	return t.box.Report()
}
