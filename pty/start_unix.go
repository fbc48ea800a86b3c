//go:build unix

package pty

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/chipd/chipd/pty/internal/dialect"
	"github.com/chipd/chipd/pty/internal/probe"
	"github.com/chipd/chipd/pty/internal/supervisor"
)

// Start runs the command and returns once its shell is executing. Output goes
// to the sink from then on. After an error nothing is left running.
func (l *Launcher) Start(c Command, sink Sink) (*Terminal, error) {
	if err := checkDir(c.Dir); err != nil {
		return nil, fmt.Errorf("cannot enter the directory %s: %w", c.Dir, err)
	}
	device, theirs, err := openDevice(c)
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer theirs.Close()
	if c.Exec != nil {
		return l.startExec(c, device, theirs, sink)
	}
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
	order := orderFor(c)
	order.Args, order.Env = script.Invocation(reportPath)
	terminals := slices.DeleteFunc([]string{device.path, reportPath}, func(path string) bool { return path == "" })
	started, err := l.launch(c, order, files, terminals)
	if err != nil {
		carrier.close()
		device.close()
		return nil, err
	}

	process := started.process
	t := newTerminal(c, device, process, started.spares)
	t.shell, t.adopted, t.box, t.carrier = started.shell, process.AdoptsOrphans, started.box, carrier
	if started.chat != nil {
		t.handOver = func() { started.chat.takeOver(t) }
	}
	t.probe = probe.New(t.session, device.path, t.family)
	t.reader = startReader(device, sink, &t.keyboard, carrier.beforeOutput())
	t.follower.Go(func() { t.follow(process) })
	return t, nil
}

// orderFor leaves the arguments and the environment to its caller.
func orderFor(c Command) supervisor.Order {
	order := supervisor.Order{Path: c.Shell, Dir: c.Dir, Grace: c.Grace, Pipes: c.Pipes}
	if c.Umask != nil {
		order.SetUmask, order.Umask = true, *c.Umask
	}
	return order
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
