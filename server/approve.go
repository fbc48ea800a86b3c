package server

import (
	"context"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

func (c *session) approve(_ context.Context, p wire.ApproveParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error {
		if p.Refuse {
			return task.Refuse(p.ApprovalID)
		}
		return task.Approve(p.ApprovalID, p.Always)
	})
}
