package server

import (
	"context"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/tools"
)

func (c *session) toolbox() tools.Box {
	return tools.Box{
		Manager: c.manager, Language: c.settings.language, Shell: c.settings.shellName(), Wake: c.settings.wake,
		Launch: c.launch, Mask: c.settings.mask,
	}
}

func (c *session) listTools(context.Context, struct{}) (any, error) {
	return wire.ToolList{Tools: c.toolbox().List()}, nil
}

func (c *session) callTool(ctx context.Context, p wire.CallParams) (any, error) {
	// The id is the editor's choice, so a bad one is not the model's to correct.
	var check checker
	id := check.taskID(p.TaskID)
	if check.err != nil {
		return nil, check.err
	}
	if err := c.adoptIfPossible(ctx, p.ChatID); err != nil {
		return nil, err
	}
	if _, err := c.manager.Find(id); err == nil && p.Name == "execute" {
		return nil, rpc.Invalid("taskId %q is in use", id)
	}
	return c.toolbox().Call(ctx, p)
}
