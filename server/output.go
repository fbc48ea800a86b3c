package server

import (
	"context"
	"math"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const defaultPageLines = 200

func (c *session) output(_ context.Context, p wire.OutputParams) (any, error) {
	var check checker
	query := tasks.Query{Cursor: p.Cursor, Until: check.pattern("until", p.Until), Consume: p.Consume}
	wait := check.duration("waitMs", &p.WaitMs, 0)
	maxBytes := check.number("maxBytes", p.MaxBytes, reply.DefaultMaxBytes, leastBudget, greatestBudget)
	task, err := c.find(p.TaskID, check)
	if err != nil {
		return nil, err
	}
	reading, err := task.Read(query)
	if err != nil {
		return nil, err
	}
	return reply.Reading(reading, wait, maxBytes, func(r tasks.Report) any {
		return reply.Report(r, c.settings.language.OutputRow(r.Task, c.settings.mask(p.Intent)))
	}), nil
}

func (c *session) read(_ context.Context, p wire.ReadParams) (any, error) {
	var check checker
	from := check.number("fromLine", p.FromLine, 1, 1, math.MaxInt)
	maxLines := check.number("maxLines", p.MaxLines, defaultPageLines, 1, math.MaxInt)
	pattern := check.pattern("pattern", p.Pattern)
	task, err := c.find(p.TaskID, check)
	if err != nil {
		return nil, err
	}
	var page tasks.Page
	return &rpc.Later{
		Work: func(ctx context.Context) (err error) {
			page, err = task.Search(ctx, from, maxLines, pattern)
			return withCode(err)
		},
		Result: func() any {
			result := wire.Page{Lines: make([]wire.Line, len(page.Lines)), TotalLines: page.Total, DroppedLines: page.Dropped, OpenLine: page.OpenLine}
			if page.Final < page.Total {
				result.FinalLines = &page.Final
			}
			for i, line := range page.Lines {
				result.Lines[i] = wire.Line(line)
			}
			return result
		},
	}, nil
}

// find returns the task, unless the other params have been complained about.
func (c *session) find(id string, check checker) (*tasks.Task, error) {
	if check.err != nil {
		return nil, check.err
	}
	return c.view.task(id)
}
