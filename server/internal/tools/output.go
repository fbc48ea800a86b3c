package tools

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const (
	pageLines    = 200
	maxPagedLine = 4096

	// How much of its end a finished process gives again.
	repeatedLines = 40
	repeatedBytes = 4096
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
	before := task.Snapshot()
	reading, err := task.Read(tasks.Query{Until: until, Consume: true, Model: true})
	if err != nil {
		return nil, err
	}
	wait, notSent := args.WaitTimeout.or(reply.DefaultWait), c.newlyDropped(task.Snapshot())
	if notSent != "" {
		wait = 0 // the answer that the model waits for has come
	}
	later := reply.Reading(reading, wait, args.MaxBytes.bytes(), func(r tasks.Report) any {
		res := c.resultOf(r)
		res.addNote(notSent)
		if r.Output == "" && before.Outcome != nil {
			res.Output = endOf(task, min(args.MaxBytes.bytes(), repeatedBytes))
		}
		switch {
		case r.Output != "":
		case res.Output != "":
			res.addNote("Nothing was unread, so this is its end again.")
		case res.Running && r.Task.Approval == nil:
			res.addNote(c.once("There is no unread output; from_line shows earlier lines."))
		}
		if r.Task.Backgrounded && !before.Backgrounded {
			res.addNote(movedByUser)
		}
		return c.answer(res, r.Task, c.Language.OutputRow(r.Task, c.Mask(args.ModelIntent)))
	})
	return c.afterAnswer(task, later), nil
}

// endOf returns the last lines of a task's log that fit, and the end of the last if none does.
func endOf(task *tasks.Task, maxBytes int) string {
	total := task.Page(math.MaxInt, 1, nil).Total
	var lines []string
	for _, line := range task.Page(max(total-repeatedLines+1, 1), repeatedLines, nil).Lines {
		lines = append(lines, line.Text)
	}
	text := strings.Join(lines, "\n")
	if len(text) <= maxBytes {
		return text
	}
	if _, whole, ok := strings.Cut(text[len(text)-maxBytes-1:], "\n"); ok && whole != "" {
		return whole
	}
	return strings.ToValidUTF8(text[len(text)-maxBytes:], "")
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
			text, next := numbered(page.Lines, args.MaxBytes.bytes())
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
func numbered(lines []tasks.Line, maxBytes int) (text string, next int) {
	const markBytes = 64 // for a line's number and the mark of its cut
	longest := min(maxPagedLine, maxBytes-markBytes)
	var listed []string
	size := 0
	for i, line := range lines {
		if len(line.Text) > longest {
			head, tail := line.Text[:longest/2], line.Text[len(line.Text)-longest/2:]
			line.Text = strings.ToValidUTF8(fmt.Sprintf("%s[... %d bytes omitted ...]%s", head, len(line.Text)-len(head)-len(tail), tail), "")
		}
		entry := fmt.Sprintf("%d: %s", line.Number, line.Text)
		size += len(entry) + 1
		if size > maxBytes || i == pageLines {
			next = line.Number
			break
		}
		listed = append(listed, entry)
	}
	return strings.Join(listed, "\n"), next
}
