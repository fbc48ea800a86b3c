package server

import (
	"slices"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const defaultAttachBudget, leastAttachBudget = 32768, 2048

func (c *session) prepare(p wire.PrepareParams) (any, error) {
	var check checker
	maxBytes := check.number("maxBytes", p.MaxBytes, defaultAttachBudget, leastAttachBudget, greatestBudget)
	if check.err != nil {
		return nil, check.err
	}
	mail, err := c.mail(p)
	if err != nil {
		return nil, err
	}
	results := make([]chips.Result, len(mail.Pending))
	for i, r := range mail.Pending {
		results[i] = chips.Result{Task: r.Task, Partial: r.Partial, Digest: r.Digest}
	}
	attached, text := chips.Attach(results, maxBytes, time.Now())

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

// mail returns the chat's, or just the tasks that were asked for.
func (c *session) mail(p wire.PrepareParams) (tasks.Mail, error) {
	if p.TaskIDs == nil {
		return c.manager.Mail(p.ChatID), nil
	}
	var mail tasks.Mail
	for _, id := range p.TaskIDs {
		if slices.ContainsFunc(mail.Pending, func(r tasks.Result) bool { return r.Task.ID == id }) {
			continue
		}
		task, err := c.manager.FindIn(p.ChatID, id)
		if err != nil {
			return tasks.Mail{}, err
		}
		mail.Pending = append(mail.Pending, task.Result())
	}
	return mail, nil
}

func (c *session) commit(p wire.ChatTasks) (any, error) {
	c.manager.Commit(p.ChatID, p.TaskIDs)
	return nil, nil
}
