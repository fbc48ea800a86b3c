package reply

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// The default and the least budget of a prepare.
const (
	DefaultAttachBytes = 32768
	LeastAttachBytes   = 2048
)

// Prepared words what a chat has not delivered, so that its Message has at most
// maxBytes, and narrows the lease to that unless it is nil. It reads the results'
// logs, and fails with the context or if one cannot be read just now.
func Prepared(
	ctx context.Context, due tasks.Undelivered, lease *tasks.Lease, maxBytes int, workspace string,
) (prepared wire.Prepared, err error) {
	prepared, err = word(ctx, due, maxBytes, workspace)
	if lease != nil {
		held := slices.Clone(prepared.TaskIDs)
		for _, a := range prepared.Attachments {
			held = append(held, a.Task.ID)
		}
		lease.Narrow(held)
		prepared.LeaseID = lease.ID
	}
	return prepared, err
}

// word gives notices up to a quarter of the budget, and then what the results leave.
func word(ctx context.Context, due tasks.Undelivered, maxBytes int, workspace string) (wire.Prepared, error) {
	const separator = len("\n\n")
	notices, noticeBytes := make([]string, len(due.Cancelled)), 0
	for i, s := range due.Cancelled {
		notices[i] = chips.Notice(s)
		noticeBytes += separator + len(notices[i])
	}
	attached, text := chips.Attach(resultsOf(ctx, due, workspace), maxBytes-min(noticeBytes, maxBytes/4), time.Now())
	for _, r := range due.Results {
		if err := cmp.Or(ctx.Err(), r.Err()); err != nil {
			return wire.Prepared{}, err
		}
	}

	p := wire.Prepared{Attachments: []wire.Attachment{}, Text: text, Notices: []string{}, TaskIDs: []string{}}
	for _, a := range attached {
		p.Attachments = append(p.Attachments, wire.Attachment{Task: Task(a.Task), Label: a.Label, Output: a.Output, Text: a.Text})
		// One that still works may finish before the commit, which must not take its result for delivered.
		if a.Task.Outcome != nil {
			p.TaskIDs = append(p.TaskIDs, a.Task.ID)
		}
	}
	p.TaskIDs = append(p.TaskIDs, due.Clearable...)
	room := maxBytes - len(text)
	for i, notice := range notices {
		if size := separator + len(notice); size <= room {
			room -= size
			p.Notices, p.TaskIDs = append(p.Notices, notice), append(p.TaskIDs, due.Cancelled[i].ID)
		}
	}
	return p, nil
}

func resultsOf(ctx context.Context, due tasks.Undelivered, workspace string) []chips.Result {
	results := make([]chips.Result, len(due.Results))
	for i, r := range due.Results {
		results[i] = chips.Result{Task: r.Task, ByModel: r.ByModel, Partial: r.Partial, Alert: r.Alert, Elsewhere: r.Task.Dir != workspace}
		results[i].Differences = r.Differences
		results[i].Digest = func(maxBytes int) string {
			if ctx.Err() != nil {
				return ""
			}
			return r.Digest(maxBytes)
		}
	}
	return results
}
