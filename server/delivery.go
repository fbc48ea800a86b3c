package server

import (
	"context"
	"slices"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) prepare(ctx context.Context, p wire.PrepareParams) (any, error) {
	var check checker
	maxBytes := check.number("maxBytes", p.MaxBytes, reply.DefaultAttachBytes, reply.LeastAttachBytes, greatestBudget)
	if check.err != nil {
		return nil, check.err
	}
	chat, err := c.view.chat(ctx, p.ChatID, toChange)
	if err != nil {
		return nil, err
	}
	claim, err := c.claim(chat, p)
	if err != nil {
		return nil, err
	}
	due, lease := chat.Prepare(claim)
	var prepared wire.Prepared
	later := &rpc.Later{
		Work: func(ctx context.Context) (err error) {
			prepared, err = reply.Prepared(ctx, due, lease, maxBytes, c.settings.workspace)
			return withCode(err)
		},
		Result: func() any { return prepared },
		Done: func(written bool) {
			if lease != nil && !written {
				chat.Release(lease.ID)
			}
		},
	}
	return later, nil
}

// claim names what the chat has not delivered, or just the tasks that were asked for.
func (c *session) claim(chat chatRef, p wire.PrepareParams) (tasks.Claim, error) {
	claim := tasks.Claim{ChatID: chat.id, Lease: p.Lease, Origin: c.origin}
	if p.TaskIDs == nil {
		return claim, nil
	}
	claim.Tasks = []*tasks.Task{}
	for _, id := range p.TaskIDs {
		if slices.ContainsFunc(claim.Tasks, func(t *tasks.Task) bool { return t.Snapshot().ID == id }) {
			continue
		}
		task, err := chat.FindIn(chat.id, id)
		if err != nil {
			return claim, err
		}
		claim.Tasks = append(claim.Tasks, task)
	}
	return claim, nil
}

func (c *session) commit(ctx context.Context, p wire.CommitParams) (any, error) {
	if p.TaskIDs == nil && p.LeaseID == "" {
		return nil, rpc.Invalid("taskIds is missing")
	}
	chat, err := c.view.chat(ctx, p.ChatID, toChange)
	if err != nil {
		return nil, err
	}
	chat.CommitLease(chat.id, p.LeaseID, p.TaskIDs)
	return nil, nil
}

func (c *session) release(_ context.Context, p wire.ReleaseParams) (any, error) {
	for _, w := range c.view.workspaces() {
		w.Release(p.LeaseID)
	}
	return nil, nil
}
