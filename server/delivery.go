package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const defaultAttachBudget, leastAttachBudget = 32768, 2048

func (c *session) prepare(ctx context.Context, p wire.PrepareParams) (any, error) {
	var check checker
	maxBytes := check.number("maxBytes", p.MaxBytes, defaultAttachBudget, leastAttachBudget, greatestBudget)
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
	mail, lease := chat.Prepare(claim)
	var prepared wire.Prepared
	later := &rpc.Later{
		Work: func(ctx context.Context) (err error) {
			prepared, err = wordMail(ctx, mail, maxBytes)
			if lease != nil {
				lease.Narrow(preparedIDs(prepared))
				prepared.LeaseID = lease.ID
			}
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

// preparedIDs also has the working tasks, which are not among those to commit.
func preparedIDs(prepared wire.Prepared) []string {
	ids := slices.Clone(prepared.TaskIDs)
	for _, a := range prepared.Attachments {
		ids = append(ids, a.Task.ID)
	}
	return ids
}

// claim names the chat's mail, or just the tasks that were asked for.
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

// wordMail reads the results' logs. It fails with the context, or if one cannot be read just now.
func wordMail(ctx context.Context, mail tasks.Mail, maxBytes int) (wire.Prepared, error) {
	results := make([]chips.Result, len(mail.Pending))
	for i, r := range mail.Pending {
		results[i] = chips.Result{Task: r.Task, Partial: r.Partial, Alert: r.Alert, Digest: func(maxBytes int) string {
			if ctx.Err() != nil {
				return ""
			}
			return r.Digest(maxBytes)
		}}
	}
	attached, text := chips.Attach(results, maxBytes, time.Now())
	for _, r := range mail.Pending {
		if ctx.Err() != nil || r.Err() != nil {
			return wire.Prepared{}, cmp.Or(ctx.Err(), r.Err())
		}
	}

	prepared := wire.Prepared{Attachments: []wire.Attachment{}, Text: text, Notices: []string{}, TaskIDs: []string{}}
	for _, a := range attached {
		prepared.Attachments = append(prepared.Attachments, wire.Attachment{Task: reply.Task(a.Task), Label: a.Label, Output: a.Output, Text: a.Text})
		// One that still works may finish before the commit, which must not take its result for delivered.
		if a.Task.Outcome != nil {
			prepared.TaskIDs = append(prepared.TaskIDs, a.Task.ID)
		}
	}
	prepared.TaskIDs = append(prepared.TaskIDs, mail.Spent...)
	for _, s := range mail.Unheard {
		prepared.Notices = append(prepared.Notices, chips.Notice(s))
	}
	return prepared, nil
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
