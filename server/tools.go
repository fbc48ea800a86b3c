package server

import (
	"context"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/tools"
)

// toolbox is for one request, whose context it takes.
func (c *session) toolbox(ctx context.Context) tools.Box {
	s := c.settings
	return tools.Box{
		Manager: c.manager, Memory: &c.told, Language: s.language, Workspace: s.workspace,
		Wake: s.wake, CarryOver: s.carryOver, Guard: s.guard, Layers: s.layers, ResultsWith: s.resultsWith,
		Shell:         func() string { return s.describeShell(ctx) },
		OpensNoEditor: func() bool { return s.environment().with(s.env)["GIT_EDITOR"] == "true" },
		Launch:        c.launch, Mask: s.mask,
	}
}

func (c *session) listTools(ctx context.Context, _ struct{}) (any, error) {
	return wire.ToolList{Tools: c.toolbox(ctx).List()}, nil
}

func (c *session) callTool(ctx context.Context, p wire.CallParams) (any, error) {
	// The id is the editor's choice, so a bad one is not the model's to correct.
	var check checker
	id := check.taskID(p.TaskID)
	check.duration("approvalWaitMs", p.ApprovalWaitMs, 0)
	if p.Resume && p.Name == "execute" && id == "" {
		check.complain("resume needs the taskId")
	}
	if check.err != nil {
		return nil, check.err
	}
	c.adoptIfPossible(ctx, p.ChatID)
	if _, err := c.manager.Find(id); err == nil && p.Name == "execute" && !p.Resume {
		return nil, rpc.Invalid("taskId %q is in use", id)
	}
	return c.toolbox(ctx).Call(ctx, p)
}
