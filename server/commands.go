package server

import (
	"context"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// What workspace/executeCommand offers to editors without a plugin.
const (
	commandRun     = "chipd.run"
	commandCancel  = "chipd.cancel"
	commandDismiss = "chipd.dismiss"
	commandChat    = "default"
)

type commandParams struct {
	Command   string   `json:"command" enum:"chipd.run,chipd.cancel,chipd.dismiss"`
	Arguments []string `json:"arguments"`
}

func (c *session) executeCommand(ctx context.Context, p commandParams) (any, error) {
	switch {
	case !c.settings.commands:
		return nil, jsonrpc2.NewError(jsonrpc2.MethodNotFound, "workspace/executeCommand needs the progress option")
	case len(p.Arguments) != 1:
		return nil, rpc.Invalid("arguments must be one string for %s, not %d", p.Command, len(p.Arguments))
	case p.Command == commandRun:
		return c.runCommand(ctx, p.Arguments[0])
	case p.Command == commandCancel:
		return c.cancel(ctx, wire.TaskParams{TaskID: p.Arguments[0]})
	default:
		return c.dismiss(ctx, wire.TaskParams{TaskID: p.Arguments[0]})
	}
}

func (c *session) runCommand(ctx context.Context, command string) (any, error) {
	taskID := tasks.NewID()
	if c.settings.progress {
		c.news.progress.expect(taskID)
	}
	report, err := c.start(ctx, wire.StartParams{ChatID: commandChat, TaskID: &taskID, Command: command, Background: true})
	if err != nil {
		c.news.progress.forget(taskID)
	}
	return report, err
}
