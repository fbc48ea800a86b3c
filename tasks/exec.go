package tasks

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/chipd/chipd/pty"
	"github.com/chipd/chipd/tasks/internal/redact"
)

// Exec is a program that runs as given, for a client that takes its output and tells the
// model itself. So its result is never pending, though its errors and a cancel are reported.
type Exec struct {
	Args       []string // of the Spec's Shell, the first being its name
	OutputFile string   // exists, and has the output appended as it was written, but masked
}

// Run starts a Spec that has an Exec, and returns once the program is executing.
// The Spec's Command only names the task. After an error there is no such task.
func (m *Manager) Run(spec Spec) (*Task, error) {
	capacity := m.capacity()
	t, err := m.create(spec, noReply, func(current load) error { return admit(spec, current, capacity) })
	if err != nil {
		return nil, err
	}
	return t, t.Launch(spec.Shell, spec.Env)
}

// AwaitProgram blocks until the program of a task from Run has ended and its output is in the
// file, or returns the context's error. What the program left running may still hold the task up.
func (t *Task) AwaitProgram(ctx context.Context) (Outcome, error) {
	if !t.await(ctx.Done(), func(s *state) bool { return s.programEnd != nil || s.finished() }) {
		return Outcome{}, ctx.Err()
	}
	s := t.state.Load()
	if s.programEnd != nil {
		return *s.programEnd, nil
	}
	return *s.snapshot.Outcome, nil
}

// Abandon cancels a task from Run whose client has given it up, which the model needs no notice of.
func (t *Task) Abandon() {
	t.update(func(s *state) {
		if s.programEnd == nil && !s.finished() && !s.stopping() {
			s.delivery.delivered = true
			s.stop(ReasonCancelled)
		}
	})
}

// endProgram lets the client of an Exec that has exited go on, ahead of the task's own end.
func (r *runner) endProgram(outcome Outcome) {
	exit := r.terminal.Exit()
	if r.spec.Exec == nil || r.leftover || exit == nil {
		return
	}
	r.terminal.Redirect(r.task.sink)
	r.task.output.flushCopy()
	outcome.Exit = &Exit{Code: exit.Code, Signal: exit.Signal}
	r.task.update(func(s *state) { s.programEnd = &outcome })
	runtime.Gosched() // the reply goes first, and need not wait for another thread to wake
}

// openExec returns nil for a Spec without one. Its Copy is the caller's to close.
func (t *Task) openExec(spec Spec) (*pty.Exec, error) {
	if spec.Exec == nil {
		return nil, nil
	}
	// Opening a named pipe would block, and so would a write to it.
	file, err := os.OpenFile(spec.Exec.OutputFile, os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, fmt.Errorf("%s is not a regular file", spec.Exec.OutputFile)
	}
	copied := &maskedCopy{file: file, masker: redact.New(t.toMask(spec.Env))}
	t.output.mu.Lock()
	defer t.output.mu.Unlock()
	t.output.live.secrets.copy = copied
	return &pty.Exec{Args: spec.Exec.Args, Copy: copied}, nil
}

// flushCopy writes the end of an unfinished line.
func (o *output) flushCopy() {
	o.mu.Lock()
	copied := o.live.secrets.copy
	o.mu.Unlock()
	copied.flush()
}

// maskedCopy writes an Exec's output to its file. Its locks are taken after the output's.
type maskedCopy struct {
	file   *os.File
	paused sync.Mutex // see pause; taken before mu

	mu     sync.Mutex
	masker *redact.Masker
	early  []byte // what catchUp has written of the text that the masker withholds
}

func (c *maskedCopy) Write(output []byte) (int, error) {
	masked := maskBuffers.Get().(*[]byte)
	defer maskBuffers.Put(masked)
	defer c.pause()()
	c.mu.Lock()
	defer c.mu.Unlock()
	*masked = c.masker.Append((*masked)[:0], output)
	return len(output), c.writeLocked(*masked)
}

// pause holds up writes until resume, so that a secret is added before the program can print it. It may be called on nil.
func (c *maskedCopy) pause() (resume func()) {
	if c == nil {
		return func() {}
	}
	c.paused.Lock()
	return c.paused.Unlock
}

// writeLocked leaves out what was written early. Where that has since turned out to
// be the beginning of a secret, the mask follows it.
func (c *maskedCopy) writeLocked(masked []byte) (err error) {
	for len(c.early) > 0 && len(masked) > 0 {
		if c.early[0] != masked[0] {
			c.early = nil
			break
		}
		c.early, masked = c.early[1:], masked[1:]
	}
	if len(masked) > 0 {
		_, err = c.file.Write(masked)
	}
	return err
}

// catchUp writes what can be shown of an unfinished line, such as a row of dots. It may be called on nil.
func (c *maskedCopy) catchUp() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if tail := c.masker.Peek(nil, nil); len(tail) > len(c.early) {
		_ = c.writeLocked(tail) // as for Write, whose caller works on
		c.early = tail
	}
}

func (c *maskedCopy) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.writeLocked(c.masker.Flush(nil)) // likewise
	c.early = nil
}

// add masks secret input from now on. It may be called on nil.
func (c *maskedCopy) add(secret string) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.masker.Add(secret)
}

func (c *maskedCopy) Close() error {
	c.flush()
	return c.file.Close()
}
