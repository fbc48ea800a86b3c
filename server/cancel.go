package server

import (
	"context"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) cancel(_ context.Context, p wire.TaskParams) (any, error) {
	task, err := c.view.task(p.TaskID)
	if err != nil {
		return nil, err
	}
	task.Cancel()
	return &rpc.Later{Wait: task.AwaitEnd, Result: func() any { return reply.Task(task.Snapshot()) }}, nil
}

// Urgent is part of rpc.Handler: cancelling a task that exists waits for nothing.
func (c *session) Urgent(method string, params []byte) (taskID string, urgent bool) {
	var task wire.TaskParams
	var bar cancelProgressParams
	switch {
	case c.stage.Load() != opened:
		return "", false
	case method == "task/cancel" && rpc.Decode(params, &task) == nil:
		taskID = task.TaskID
	case method == protocol.MethodWindowWorkDoneProgressCancel && rpc.Decode(params, &bar) == nil:
		taskID = strings.TrimPrefix(bar.Token, tokenPrefix)
	default:
		return "", false
	}
	_, err := c.view.task(taskID)
	return taskID, err == nil
}

// interruptAll ends the working tasks that the client sees, and returns them once their processes are gone.
func (c *session) interruptAll(context.Context, struct{}) (any, error) {
	var ending sync.WaitGroup
	var working []*tasks.Task
	for _, w := range c.view.workspaces() {
		working = append(working, w.Working()...)
		ending.Go(w.InterruptWorking)
	}
	ending.Wait()
	c.server.workspaces.endLingering(c.view)
	list := wire.TaskList{Tasks: []wire.Task{}}
	for _, task := range working {
		list.Tasks = append(list.Tasks, reply.Task(task.Snapshot()))
	}
	return list, nil
}

func (c *session) signal(_ context.Context, p wire.SignalParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error { return task.Signal(tasks.Signal(p.Signal), false) })
}

func (c *session) closeChat(ctx context.Context, p wire.ChatParams) (any, error) {
	chat, err := c.view.chat(ctx, p.ChatID, toChange)
	if err != nil {
		return nil, err
	}
	c.told.Forget(chat.id)
	gone := chat.CloseChat(chat.id)
	c.view.forget(chat)
	return &rpc.Later{
		Wait: func(ctx context.Context) error {
			select {
			case <-gone:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		},
		Result: func() any { return nil },
	}, nil
}
