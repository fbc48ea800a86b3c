//go:build unix

package pty

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/probe"
)

// startExec is Start for a command with an Exec, once it has its device.
func (l *Launcher) startExec(c Command, ours device, theirs *os.File, sink Sink) (*Terminal, error) {
	order, pipe, files := orderFor(c), ours, []*os.File{theirs}
	order.Args, order.Env = c.Exec.Args, c.Env
	if !c.Pipes {
		var outputs *os.File
		var err error
		pipe, outputs, err = openDevice(Command{Pipes: true})
		if err != nil {
			ours.close()
			return nil, fmt.Errorf("cannot open a pipe: %w", err)
		}
		defer outputs.Close()
		order.Redirected, order.Env, files = true, environment(c, ours.path), append(files, outputs)
	}
	started, err := l.launch(c, order, files, nil)
	if err != nil {
		pipe.close()
		ours.close()
		return nil, err
	}

	process := started.process
	t := newTerminal(c, ours, process, started.spares)
	t.shell, t.adopted, t.copy = started.shell, process.AdoptsOrphans, c.Exec.Copy
	t.probe = probe.New(t.session, ours.path, t.family)
	t.piped = newReader(pipe, t.tee, &keyboard{device: pipe}, nil)
	// A question on the terminal must come after the output that led up to it.
	t.reader = newReader(device{}, sink, &t.keyboard, t.piped.drain)
	t.reader.mu = t.piped.mu
	if !c.Pipes {
		t.reader.device = ours
		t.reader.worker.Go(t.reader.read)
	}
	t.piped.worker.Go(t.piped.read)
	t.follower.Go(func() { t.follow(process) })
	return t, nil
}

// tee is the sink of an Exec's pipe. A query that was written to a pipe gets no answer.
func (t *Terminal) tee(output []byte) (answers []byte) {
	_, _ = t.copy.Write(output) // the command works on without its copy
	if t.device.isTerminal() {
		output = bytes.ReplaceAll(output, []byte("\n"), []byte("\r\n")) // as the terminal would
	}
	if t.reader.sink != nil {
		t.reader.sink(output)
	}
	return nil
}

// closePipe leaves a daemon that still holds the pipe a reader, which outlives
// this program. Without one, the daemon's next line of output would kill it.
func (r *reader) closePipe() {
	rest := -1
	r.mu.Lock()
	if !errors.Is(r.readUpTo(drainLimit), io.EOF) {
		r.device.control(func(fd int) { rest, _ = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0) }) // -1 if it fails
	}
	r.mu.Unlock()
	r.close()
	if rest < 0 || unix.SetNonblock(rest, false) != nil {
		return
	}
	pipe := os.NewFile(uintptr(rest), "pipe")
	defer pipe.Close()
	discard := exec.Command("cat")
	discard.Stdin, discard.Dir, discard.Env, discard.SysProcAttr = pipe, "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if discard.Start() == nil {
		go discard.Wait() //nolint:errcheck // it ends with the daemon
	}
}
