// Package attach is "chipd attach": a terminal view of a task, in a person's own terminal.
package attach

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/wire"
)

const (
	leaveKey = '\x1d' // Ctrl-]
	maxSize  = 1000
	// plainModes undoes what a program may have switched on, and moves no cursor: colours, a
	// hidden cursor, the alternate screen, application keys, mouse and focus reports, bracketed paste.
	plainModes = "\x1b[m\x1b[?25h\x1b[?1047l\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l"
)

// View shows one task. Output and Restore may be called from any goroutine.
type View struct {
	in, out *os.File
	ended   chan error // gets nil at the task's end, or why its output cannot be shown

	mu       sync.Mutex
	modes    *term.State // to restore, while the terminal is raw
	restored bool
}

// NewView touches neither file yet.
func NewView(in, out *os.File) *View { return &View{in: in, out: out, ended: make(chan error, 1)} }

// Output is the connection's OnOutput. It blocks while the terminal does.
func (v *View) Output(raw wire.RawOutput) {
	v.mu.Lock()
	restored := v.restored
	v.mu.Unlock()
	if restored {
		return
	}
	_, err := v.out.Write(raw.Data)
	if err != nil || raw.Ended {
		select {
		case v.ended <- err:
		default:
		}
	}
}

// Show blocks until the task ends or the person leaves it, and gives the task its own size back. A finished
// task is shown whole, and takes no keys. The caller must Restore, and then exit, which ends the read of keys.
func (v *View) Show(ctx context.Context, server *client.Client, task wire.Task) error {
	taskID := task.ID
	if err := v.makeRaw(); err != nil {
		return err
	}
	var own wire.Size
	if err := server.Call(ctx, "task/watch", wire.TaskParams{TaskID: taskID}, &own); err != nil {
		return err
	}
	resized, left := make(chan os.Signal, 1), make(chan error, 1)
	system.NotifyResize(resized)
	if v.fitTask(ctx, server, taskID) {
		defer resize(ctx, server, taskID, own)
	}
	if task.Status == "working" {
		go func() { left <- v.passKeys(ctx, server, taskID) }()
	}
	for {
		select {
		case <-resized:
			v.fitTask(ctx, server, taskID)
		case err := <-left:
			return err
		case err := <-v.ended:
			return err
		case <-server.Lost():
			return fmt.Errorf("%w, and the task with it", client.ErrLost)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (v *View) makeRaw() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.restored && term.IsTerminal(int(v.in.Fd())) {
		v.modes, err = term.MakeRaw(int(v.in.Fd()))
	}
	return err
}

// Restore leaves the terminal as it was, and shows nothing more. Repeating it is harmless.
func (v *View) Restore() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.restored = true
	if v.modes == nil {
		return
	}
	if term.IsTerminal(int(v.out.Fd())) {
		fmt.Fprint(v.out, plainModes)
	}
	_ = term.Restore(int(v.in.Fd()), v.modes) // fails only if the terminal is gone
	v.modes = nil
}

// fitTask gives the task this terminal's size, and reports whether there is one.
func (v *View) fitTask(ctx context.Context, server *client.Client, taskID string) bool {
	cols, rows, err := term.GetSize(int(v.out.Fd()))
	if err != nil || cols == 0 || rows == 0 {
		return false
	}
	resize(ctx, server, taskID, wire.Size{Cols: min(cols, maxSize), Rows: min(rows, maxSize)})
	return true
}

func resize(ctx context.Context, server *client.Client, taskID string, size wire.Size) {
	_ = server.Call(ctx, "task/resize", wire.ResizeParams{TaskID: taskID, Cols: size.Cols, Rows: size.Rows}, nil) // a lost server ends the view
}

// passKeys returns at the key that leaves, or at the end of the input.
func (v *View) passKeys(ctx context.Context, server *client.Client, taskID string) error {
	keys := bufio.NewReader(v.in)
	for {
		text, leaves := readKeys(keys)
		if text != "" {
			err := server.Call(ctx, "task/input", wire.InputParams{TaskID: taskID, Text: text}, nil)
			if err != nil && !errors.Is(err, client.ErrWrongState) { // the task has just ended
				return err
			}
		}
		if leaves {
			return nil
		}
	}
}

// readKeys blocks for a key, and returns it with those that have come since, in whole characters.
func readKeys(keys *bufio.Reader) (text string, leaves bool) {
	var typed strings.Builder
	for {
		key, _, err := keys.ReadRune()
		if err != nil || key == leaveKey {
			return typed.String(), true
		}
		typed.WriteRune(key)
		if keys.Buffered() == 0 || typed.Len() >= keys.Size() {
			return typed.String(), false
		}
	}
}
