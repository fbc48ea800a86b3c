package server

import (
	"context"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) cancel(p wire.TaskParams) (any, error) {
	task, err := c.manager.Find(p.TaskID)
	if err != nil {
		return nil, err
	}
	task.Cancel()
	return &rpc.Later{Wait: task.AwaitEnd, Result: func() any { return reply.Task(task.Snapshot()) }}, nil
}

func (c *session) signal(p wire.SignalParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error { return task.Signal(tasks.Signal(p.Signal)) })
}

func (c *session) closeChat(p wire.ChatParams) (any, error) {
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
