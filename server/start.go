package server

import (
	"cmp"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const defaultCols, defaultRows = 120, 40

func (c *session) start(p wire.StartParams) (any, error) {
	var check checker
	wait := check.duration("waitMs", p.WaitMs, reply.DefaultWait)
	maxBytes := check.number("maxBytes", p.MaxBytes, reply.DefaultMaxBytes, leastBudget, greatestBudget)
	if check.err != nil {
		return nil, check.err
	}
	reading, err := c.launch(p, "")
	if err != nil {
		return nil, err
	}
	if p.WaitMs == nil && reading.Task().Snapshot().Backgrounded {
		wait = 0
	}
	return reply.Start(reading, wait, maxBytes, func(r tasks.Report) any {
		return reply.Report(r, c.settings.language.StartRow(r.Task, time.Now()))
	}), nil
}

// launch starts a task with this client's settings.
func (c *session) launch(p wire.StartParams, chatTitle string) (*tasks.Reading, error) {
	var check checker
	spec := tasks.Spec{
		ID: cmp.Or(check.taskID(p.TaskID), tasks.NewID()), ChatID: p.ChatID, ChatTitle: chatTitle, Origin: c.origin,
		Command: check.text("command", p.Command), Intent: p.Intent, Background: p.Background,
		Delivery:     cmp.Or(tasks.Delivery(p.Delivery), tasks.Attach),
		Timeout:      check.duration("timeoutMs", &p.TimeoutMs, 0),
		ReadyPattern: check.pattern("readyPattern", p.ReadyPattern),
		Dir:          c.settings.resolve(check.text("cwd", p.Cwd)),
		Cols:         check.number("cols", p.Cols, defaultCols, 1, greatestSize),
		Rows:         check.number("rows", p.Rows, defaultRows, 1, greatestSize),
		Grace:        c.settings.grace,
	}
	own := map[string]*string{"CHIPD_TASK_ID": &spec.ID, "PWD": &spec.Dir}
	spec.Env = c.settings.base.with(own, c.settings.env, check.env("env", p.Env)).list()
	if strings.TrimSpace(p.Command) == "" {
		check.complain("command is blank")
	}
	if check.err != nil {
		return nil, check.err
	}
	var err error
	if spec.Shell, err = c.settings.shellPath(); err != nil {
		return nil, err
	}
	return c.manager.Start(spec)
}
