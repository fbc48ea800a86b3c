package server

import (
	"context"
	"path/filepath"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// run is for a client that stands in for a program. So the program gets that client's
// environment untouched, and ends with it, while what the program leaves running is kept.
func (c *session) run(ctx context.Context, p wire.RunParams) (any, error) {
	var check checker
	for _, argument := range p.Argv {
		check.text("argv", argument)
	}
	if len(p.Argv) == 0 || !filepath.IsAbs(p.Argv[0]) {
		check.complain("argv must begin with a program's absolute path")
	}
	dir, outputFile := check.text("cwd", p.Cwd), check.text("outputFile", p.OutputFile)
	if check.err != nil {
		return nil, check.err
	}
	chat := c.view.chatToStartIn(ctx, p.ChatID, toChange)
	task, err := chat.Run(tasks.Spec{
		ID: tasks.NewID(), ChatID: chat.id, ChatTitle: p.ChatTitle, Origin: c.origin, ByModel: true, Keep: true,
		Command: p.Command, Delivery: tasks.Attach, Grace: c.settings.grace,
		Shell: p.Argv[0], Dir: resolve(c.settings.workspace, dir), Env: c.client.Env, Umask: c.client.Umask,
		Pipes: !p.Terminal, Cols: defaultCols, Rows: defaultRows,
		Exec: &tasks.Exec{Args: p.Argv, OutputFile: resolve(c.settings.workspace, outputFile)},
	})
	if err != nil {
		return nil, err
	}
	ran := wire.Ran{TaskID: task.Snapshot().ID}
	return &rpc.Later{
		Wait: func(ctx context.Context) error {
			outcome, err := task.AwaitProgram(ctx)
			ran.Reason = string(outcome.Reason)
			if exit := outcome.Exit; exit != nil {
				ran.ExitCode, ran.Signal = &exit.Code, exit.Signal
			}
			return err
		},
		Result: func() any { return ran },
		Done:   func(bool) { task.Abandon() },
	}, nil
}
