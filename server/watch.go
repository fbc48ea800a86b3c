package server

import (
	"context"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// viewInterval batches a terminal view's output, at about a display's rate.
const viewInterval = 10 * time.Millisecond

// terminalViews are those of one connection, at most one for each task.
type terminalViews struct {
	pumps sync.WaitGroup

	mu   sync.Mutex
	open map[string]*terminalView
}

type terminalView struct{ stop func() }

func (c *session) watch(_ context.Context, p wire.WatchParams) (any, error) {
	task, err := c.view.task(p.TaskID)
	if err != nil {
		return nil, err
	}
	c.terminals.close(p.TaskID)
	viewer, replied := task.OpenViewer(p.Colours), make(chan struct{})
	ctx, stop := context.WithCancel(context.Background())
	v := &terminalView{stop}
	c.terminals.mu.Lock()
	defer c.terminals.mu.Unlock()
	c.terminals.open[p.TaskID] = v
	c.terminals.pumps.Go(func() {
		defer viewer.Close()
		defer stop()
		<-replied
		c.pump(ctx, task, v, viewer)
	})
	return &rpc.Later{
		Result: func() any { return wire.Size{Cols: viewer.Cols, Rows: viewer.Rows} },
		Done:   func(bool) { close(replied) },
	}, nil
}

// pump keeps one notification on its way at a time, so a slow client makes the
// viewer skip and never fills the outbox.
func (c *session) pump(ctx context.Context, task *tasks.Task, v *terminalView, viewer *tasks.Viewer) {
	taskID := task.Snapshot().ID
	for {
		select {
		case <-viewer.More():
		case <-ctx.Done():
			return
		}
		data, skipped, ended := viewer.Take()
		if len(data) == 0 && !ended {
			continue
		}
		if ended && task.AwaitEnd(ctx) != nil { // the output ends a moment before its task does
			return
		}
		written := make(chan bool, 1)
		frame := rpc.Notification("task/didOutput", wire.RawOutput{TaskID: taskID, Data: data, SkippedBytes: skipped, Ended: ended})
		if !c.terminals.whileOpen(taskID, v, ended, func() { c.conn.Post(frame, func(ok bool) { written <- ok }) }) || ended || !<-written {
			return
		}
		time.Sleep(viewInterval)
	}
}

// whileOpen runs post unless the view was closed, so that nothing follows the
// reply to task/unwatch. last closes it.
func (vs *terminalViews) whileOpen(taskID string, v *terminalView, last bool, post func()) bool {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.open[taskID] != v {
		return false
	}
	if last {
		delete(vs.open, taskID)
	}
	post()
	return true
}

func (c *session) unwatch(_ context.Context, p wire.TaskParams) (any, error) {
	c.terminals.close(p.TaskID)
	_, err := c.view.task(p.TaskID)
	return nil, err
}

func (vs *terminalViews) close(taskID string) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if v, ok := vs.open[taskID]; ok {
		v.stop()
		delete(vs.open, taskID)
	}
}

func (vs *terminalViews) closeAll() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.open {
		v.stop()
	}
	clear(vs.open)
}
