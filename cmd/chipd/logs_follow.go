package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// followPause is the least time between two looks at the log.
	followPause = 50 * time.Millisecond
	maxOpenLine = 1024
)

// styling matches the escape sequences that often follow a line's end.
var styling = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)|[ -/]*[0-~])`)

// taskWatch learns from a task's raw output when to look at its log, and
// whether the last line is unfinished. Raw bytes are never printed.
type taskWatch struct {
	stderr  io.Writer
	changed chan struct{}

	mu       sync.Mutex
	taskID   string
	openLine []byte // the start of what came after the last newline
	ended    bool
	prompt   *wire.Prompt
}

func newTaskWatch(stderr io.Writer) *taskWatch {
	return &taskWatch{stderr: stderr, changed: make(chan struct{}, 1)}
}

func (w *taskWatch) notified(method string, params json.RawMessage) {
	var raw wire.RawOutput
	var chat wire.Chat
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case method == "task/didOutput" && json.Unmarshal(params, &raw) == nil:
		if end := bytes.LastIndexByte(raw.Data, '\n'); end >= 0 {
			w.openLine, raw.Data = nil, raw.Data[end+1:]
		}
		w.openLine = append(w.openLine, raw.Data[:min(len(raw.Data), maxOpenLine-len(w.openLine))]...)
		w.ended = raw.Ended
	case method == "chips/didChange" && json.Unmarshal(params, &chat) == nil:
		for _, chip := range chat.Chips {
			if chip.TaskID == w.taskID {
				w.prompt = chip.Prompt
			}
		}
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *taskWatch) state() (lineOpen, ended bool, prompt *wire.Prompt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(bytes.TrimSpace(styling.ReplaceAll(w.openLine, nil))) > 0, w.ended, w.prompt
}

// follow prints the log until the task ends or nobody reads any more.
func (w *taskWatch) follow(ctx context.Context, task visitedTask, printer *logPrinter) error {
	w.mu.Lock()
	w.taskID, w.prompt = task.ID, task.Prompt
	w.mu.Unlock()
	var size wire.Size
	if err := task.server.Call(ctx, "task/watch", wire.TaskParams{TaskID: task.ID}, &size); err != nil {
		return err
	}
	unread, announced := system.StdoutClosed(), ""
	for {
		lineOpen, ended, prompt := w.state()
		if ended {
			return printer.printAll()
		}
		waiting, err := printer.printSteady(screenState{time.Now(), size.Rows, lineOpen})
		if err != nil {
			return err
		}
		if prompt != nil && prompt.ID != announced && !waiting {
			announced = prompt.ID
			fmt.Fprintln(w.stderr, "chipd: the task is waiting for input:", printable(prompt.Text))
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
