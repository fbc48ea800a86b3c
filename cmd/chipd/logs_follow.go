package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

// followPause is the least time between two looks at the log.
const followPause = 50 * time.Millisecond

// taskWatch learns from the server's notifications when to look at a task's log.
type taskWatch struct {
	stderr  io.Writer
	changed chan struct{}

	mu      sync.Mutex
	taskID  string
	ended   bool
	prompts map[string]*wire.Prompt // of that task; of every task until it is known
}

func newTaskWatch(stderr io.Writer) *taskWatch {
	return &taskWatch{stderr: stderr, changed: make(chan struct{}, 1), prompts: map[string]*wire.Prompt{}}
}

func (w *taskWatch) noteOutput(raw wire.RawOutput) { w.update(func() { w.ended = raw.Ended }) }

func (w *taskWatch) noteChips(chat wire.Chat) {
	w.update(func() {
		for _, chip := range chat.Chips {
			if w.taskID == "" || chip.TaskID == w.taskID {
				w.prompts[chip.TaskID] = chip.Prompt
			}
		}
	})
}

// choose names the task. Its chip may have changed since the task was listed.
func (w *taskWatch) choose(task wire.Task) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.taskID = task.ID
	if _, noted := w.prompts[task.ID]; !noted {
		w.prompts[task.ID] = task.Prompt
	}
}

func (w *taskWatch) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *taskWatch) state() (ended bool, prompt *wire.Prompt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ended, w.prompts[w.taskID]
}

// follow prints the log until the task ends or nobody reads any more.
func (w *taskWatch) follow(ctx context.Context, task visitedTask, printer *logPrinter) error {
	w.choose(task.Task)
	if err := task.server.Call(ctx, "task/watch", wire.TaskParams{TaskID: task.ID}, nil); err != nil {
		return err
	}
	unread, announced := system.StdoutClosed(), ""
	for {
		ended, prompt := w.state()
		if ended {
			return printer.printAll()
		}
		waiting, err := printer.printSteady(time.Now())
		if err != nil {
			return err
		}
		if prompt != nil && prompt.ID != announced && !waiting {
			announced = prompt.ID
			fmt.Fprintln(w.stderr, "chipd: the task is waiting for input:", escape.Line(prompt.Text))
		}
		time.Sleep(followPause)
		if waiting {
			continue
		}
		select {
		case <-w.changed:
		case <-unread:
			return nil
		case <-task.server.Lost():
			return fmt.Errorf("%w, and the task with it", client.ErrLost)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
