package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/server/internal/tools"
	"github.com/chipd/chipd/tasks"
)

const defaultCols, defaultRows = 120, 40

func (c *session) start(ctx context.Context, p wire.StartParams) (any, error) {
	var check checker
	wait := check.duration("waitMs", p.WaitMs, reply.DefaultWait)
	maxBytes := check.number("maxBytes", p.MaxBytes, reply.DefaultMaxBytes, leastBudget, greatestBudget)
	if check.err != nil {
		return nil, check.err
	}
	reading, err := c.launch(ctx, c.view.chatToStartIn(ctx, p.ChatID, toChange), p, nil)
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

// launch starts a task with this client's settings. It blocks until the task has a
// process, or has been cancelled while the login shell was still being read.
// model is nil for a person's command. Under the guard, a model's may be left waiting for approval.
func (c *session) launch(ctx context.Context, chat chatRef, p wire.StartParams, model *tools.ModelParams) (*tasks.Reading, error) {
	var check checker
	spec := tasks.Spec{
		ID: cmp.Or(check.taskID(p.TaskID), tasks.NewID()), ChatID: chat.id, Origin: c.origin,
		Keep: c.client.Keep, Umask: c.client.Umask,
		Command: check.text("command", p.Command), Intent: p.Intent, Background: p.Background,
		Unawaited:    p.WaitMs != nil && *p.WaitMs == 0,
		Delivery:     cmp.Or(tasks.Delivery(p.Delivery), tasks.Attach),
		Timeout:      check.duration("timeoutMs", &p.TimeoutMs, 0),
		ReadyPattern: check.pattern("readyPattern", p.ReadyPattern),
		Pipes:        p.Terminal != nil && !*p.Terminal,
		Cols:         check.number("cols", p.Cols, defaultCols, 1, greatestSize),
		Rows:         check.number("rows", p.Rows, defaultRows, 1, greatestSize),
		Grace:        c.settings.grace,
	}
	if model != nil {
		spec.ByModel, spec.ChatTitle = true, model.ChatTitle
	}
	check.text("cwd", p.Cwd)
	check.env("env", p.Env)
	if strings.TrimSpace(p.Command) == "" {
		check.complain("command is blank")
	}
	if p.TaskID != nil && c.server.workspaces.hasTaskNear(chat.workspace, spec.ID) {
		check.complain("taskId %q is in use", spec.ID)
	}
	if check.err != nil {
		return nil, check.err
	}
	carried, err := c.carryInto(chat, &spec, p.Cwd)
	if err != nil {
		return nil, err
	}
	own := map[string]*string{"CHIPD_TASK_ID": &spec.ID, "PWD": &spec.Dir}
	environment := func() []string { return c.settings.environment().with(own, c.settings.env, carried, p.Env).list() }
	loginRead := c.settings.loginRead()
	spec.Env = environment()
	reading, err := chat.Create(spec)
	if err != nil {
		return nil, err
	}
	task := reading.Task()
	if !loginRead {
		c.awaitLoginFor(ctx, task)
		spec.Env = environment()
	}
	spec.Shell, err = c.settings.shellPath()
	if err != nil {
		task.Discard()
		return nil, err
	}
	if c.guards(&spec) {
		return reading, c.newGuard(chat).launch(task, spec, model)
	}
	return reading, task.Launch(spec.Shell, spec.Env)
}

func (c *session) guards(spec *tasks.Spec) bool { return c.settings.guard && spec.ByModel }

// carryInto sets where a task starts and what it leaves to its chat, and returns
// the variables that earlier ones have left.
func (c *session) carryInto(chat chatRef, spec *tasks.Spec, cwd string) (map[string]*string, error) {
	carried, workspace := chat.CarryOn(spec.ChatID), c.settings.workspace
	if !c.settings.carryOver {
		spec.Dir = resolve(workspace, cwd)
		return nil, nil
	}
	if carried.Dir != "" && !canEnter(carried.Dir) {
		chat.ResetDir(spec.ChatID)
		return nil, fmt.Errorf("%w: the chat's directory %s is gone, so nothing was run; the chat is back in %s",
			tasks.ErrLaunch, carried.Dir, workspace)
	}
	if lost := chat.TakeLostVariables(spec.ChatID); len(lost) > 0 {
		return nil, fmt.Errorf("%w: chipd has restarted, and the chat has lost its changes to %s, so nothing was run; "+
			"set again what is needed, then repeat the command", tasks.ErrLaunch, strings.Join(lost, ", "))
	}
	spec.Dir, spec.Carried, spec.Carry = resolve(cmp.Or(carried.Dir, workspace), cwd), carried, tasks.CarryAll
	if cwd != "" {
		spec.Carry = tasks.CarryVariables
	}
	variables := carried.Unconfined.Exported()
	if c.guards(spec) {
		variables = carried.All.Exported()
	}
	variables["OLDPWD"] = nil // the client's is no place where the chat has been
	if carried.OldDir != "" {
		variables["OLDPWD"] = &carried.OldDir
	}
	return variables, nil
}

// canEnter reports whether a command could start in the directory.
func canEnter(dir string) bool {
	info, err := os.Stat(dir + "/.") // which needs the right to search it
	return err == nil && info.IsDir()
}

// awaitLoginFor returns early if the task is cancelled, and cancels it if the context ends.
func (c *session) awaitLoginFor(ctx context.Context, task *tasks.Task) {
	stopWatching := context.AfterFunc(ctx, task.Cancel)
	defer stopWatching()
	_ = task.AwaitEnd(c.settings.login) // fails once the login shell has been read
}
