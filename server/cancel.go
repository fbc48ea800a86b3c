package server

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) cancel(_ context.Context, p wire.TaskParams) (any, error) {
	task, err := c.manager.Find(p.TaskID)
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
	_, err := c.manager.Find(taskID)
	return taskID, err == nil
}

func (c *session) signal(_ context.Context, p wire.SignalParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error { return task.Signal(tasks.Signal(p.Signal), false) })
}

func (c *session) closeChat(ctx context.Context, p wire.ChatParams) (any, error) {
	if err := c.manager.Adopt(ctx, p.ChatID); err != nil {
		return nil, err
	}
	c.told.Forget(p.ChatID)
	gone := c.manager.CloseChat(p.ChatID)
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
