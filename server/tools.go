package server

import (
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/tools"
)

func (c *session) toolbox() tools.Box {
	return tools.Box{
		Manager: c.manager, Language: c.settings.language, Shell: c.settings.shell, Wake: c.settings.wake,
		Launch: c.launch, Mask: c.settings.mask,
	}
}

func (c *session) listTools(struct{}) (any, error) {
	return wire.ToolList{Tools: c.toolbox().List()}, nil
}

func (c *session) callTool(p wire.CallParams) (any, error) {
	// The id is the editor's choice, so a bad one is not the model's to correct.
	var check checker
	if id := check.taskID(p.TaskID); check.err != nil {
		return nil, check.err
	} else if _, err := c.manager.Find(id); err == nil && p.Name == "execute" {
		return nil, rpc.Invalid("taskId %q is in use", id)
	}
	return c.toolbox().Call(p)
}
