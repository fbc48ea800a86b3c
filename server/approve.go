package server

import (
	"context"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

func (c *session) approve(_ context.Context, p wire.ApproveParams) (any, error) {
	if p.Message != "" && !p.Refuse {
		return nil, rpc.Invalid("message goes only with refuse")
	}
	return c.change(p.TaskID, func(task *tasks.Task) error {
		if p.Refuse {
			return task.Refuse(p.ApprovalID, p.Message)
		}
		return task.Approve(p.ApprovalID, tasks.Yes{Always: p.Always, ForChat: p.ForChat})
	})
}
