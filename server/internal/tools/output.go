package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const (
	pageLines    = 200
	maxPagedLine = 4096
)

func (c call) output(args outputArgs) (any, error) {
	until, err := reply.Pattern("until", args.Until)
	if err != nil {
		return nil, err
	}
	task, err := c.find(args.ProcessID)
	if err != nil {
		return nil, err
	}
	if args.FromLine != 0 || args.Pattern != "" {
		return c.search(task, args)
	}
	wasBackgrounded := task.Snapshot().Backgrounded
	reading, err := task.Read(tasks.Query{Until: until, Consume: true, Model: true})
	if err != nil {
		return nil, err
	}
	return reply.Reading(reading, args.WaitTimeout.or(reply.DefaultWait), reply.DefaultMaxBytes, func(r tasks.Report) any {
		res := c.resultOf(r)
		if r.Output == "" {
			res.addNote("There is no unread output; from_line shows earlier lines.")
		}
		if r.Task.Backgrounded && !wasBackgrounded {
			res.addNote(movedByUser)
		}
		return c.answer(res, r.Task, c.Language.OutputRow(r.Task, c.Mask(args.ModelIntent)))
	}), nil
}

// search looks into the log. That is no reading of the result, which stays pending.
func (c call) search(task *tasks.Task, args outputArgs) (any, error) {
	pattern, err := reply.Pattern("pattern", args.Pattern)
	if err != nil {
		return nil, err
	}
	if args.FromLine < 0 {
		return nil, fmt.Errorf("from_line counts from 1, and cannot be %d", args.FromLine)
	}
	s := task.Snapshot()
	var page tasks.Page
	var failure error
	return &rpc.Later{
		Work: func(ctx context.Context) error {
			page, failure = task.Search(ctx, cmp.Or(args.FromLine, 1), pageLines+1, pattern)
			return ctx.Err()
		},
		Result: func() any {
			if failure != nil {
				return c.refusal(failure, c.Language.RefusedRow(c.Name))
			}
			text, next := numbered(page.Lines)
			res := c.resultOf(tasks.Report{Task: s, Output: text})
			res.ProcessID = s.ID
			res.addNote(aboutPage(page, pattern != nil, next)...)
			return c.answer(res, s, c.Language.OutputRow(s, c.Mask(args.ModelIntent)))
		},
	}, nil
}

func aboutPage(page tasks.Page, searched bool, next int) []string {
	sentences := []string{fmt.Sprintf("Lines in the log: %d.", page.Total)}
	if page.Dropped > 0 {
		sentences = append(sentences, fmt.Sprintf("Of those, %d are no longer stored.", page.Dropped))
	}
	switch {
	case searched && len(page.Lines) == 0:
		sentences = append(sentences, "No line that was searched matches; (?i) makes a pattern ignore case.")
	case searched && next > 0:
		sentences = append(sentences, fmt.Sprintf("More lines match; go on with the same pattern and from_line %d.", next))
	case next > 0:
		sentences = append(sentences, fmt.Sprintf("There is more; go on with from_line %d.", next))
	}
	return sentences
}

// numbered lists the lines that fit a result, and the number of the first that does not.
func numbered(lines []tasks.Line) (text string, next int) {
	var listed []string
	size := 0
	for i, line := range lines {
		if len(line.Text) > maxPagedLine {
			head, tail := line.Text[:maxPagedLine/2], line.Text[len(line.Text)-maxPagedLine/2:]
			line.Text = strings.ToValidUTF8(fmt.Sprintf("%s[... %d bytes omitted ...]%s", head, len(line.Text)-maxPagedLine, tail), "")
		}
		entry := fmt.Sprintf("%d: %s", line.Number, line.Text)
		if size += len(entry) + 1; size > reply.DefaultMaxBytes || i == pageLines {
			next = line.Number
			break
		}
		listed = append(listed, entry)
	}
	return strings.Join(listed, "\n"), next
}
