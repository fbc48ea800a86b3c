package tools

import (
	"math"
	"strings"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// How much of its end a finished process gives again.
const (
	repeatedLines = 40
	repeatedBytes = 4096
)

func (c *call) output(args outputArgs) (*rpc.Later, error) {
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
	c.reading = reading
	wait, notSent := args.WaitTimeout.or(reply.DefaultWait), c.newlyDropped(task.Snapshot())
	if notSent != "" {
		wait = 0 // the answer that the model waits for has come
	}
	later := reply.Reading(reading, wait, c.outputBytes(args.MaxBytes), func(r tasks.Report) any {
		res := c.fit(c.outputBytes(args.MaxBytes), func(maxBytes int) result {
			res := c.resultOf(r.Within(maxBytes))
			res.addNote(notSent)
			if r.Output == "" && before.Outcome != nil {
				res.Output = endOf(task, min(maxBytes, repeatedBytes))
				res.addNote(chips.Differences(task.Differences(res.Output, 1))...)
			}
			switch {
			case r.Output != "":
			case res.Output != "":
				res.addNote("Nothing was unread, so this is its end again; from_line gives earlier lines.")
			case res.Running && r.Task.Approval == nil:
				res.addNote(c.once("There is no unread output; from_line shows earlier lines."))
			}
			if r.Task.Backgrounded && !before.Backgrounded {
				res.addNote(movedByUser)
			}
			return res
		})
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
