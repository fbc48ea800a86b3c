package server

import (
	"context"
	"slices"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c *session) listTasks(ctx context.Context, p wire.ListParams) (any, error) {
	listed, err := c.view.listed(ctx, p.ChatID)
	if err != nil {
		return nil, err
	}
	list := wire.TaskList{Tasks: []wire.Task{}}
	for _, part := range listed {
		for _, s := range part.List(part.id) {
			s.ChatID, _ = c.view.name(chatRef{part.workspace, s.ChatID})
			list.Tasks = append(list.Tasks, reply.Task(s))
		}
	}
	slices.SortStableFunc(list.Tasks, func(a, b wire.Task) int { return a.StartedAt.Compare(b.StartedAt) })
	return list, nil
}

func (c *session) background(_ context.Context, p wire.TaskParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error { task.Background(); return nil })
}

func (c *session) input(_ context.Context, p wire.InputParams) (any, error) {
	return c.change(p.TaskID, func(task *tasks.Task) error {
		return task.Input(tasks.Input{Text: p.Text, EOF: p.EOF, Secret: p.Secret, PromptID: p.PromptID})
	})
}

func (c *session) resize(_ context.Context, p wire.ResizeParams) (any, error) {
	var check checker
	cols, rows := check.number("cols", &p.Cols, 0, 1, greatestSize), check.number("rows", &p.Rows, 0, 1, greatestSize)
	task, err := c.find(p.TaskID, check)
	if err == nil {
		task.Resize(cols, rows)
	}
	return nil, err
}

// change applies an effect to a task and returns the task as it then is.
func (c *session) change(id string, effect func(*tasks.Task) error) (any, error) {
	task, err := c.view.task(id)
	if err != nil {
		return nil, err
	}
	if err := effect(task); err != nil {
		return nil, err
	}
	return reply.Task(task.Snapshot()), nil
}
