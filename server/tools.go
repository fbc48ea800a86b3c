package server

import (
	"context"
	"math"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/server/internal/tools"
	"github.com/chipd/chipd/tasks"
)

// toolbox is for one request, whose context it takes.
func (c *session) toolbox(ctx context.Context, chat chatRef) tools.Box {
	s := c.settings
	return tools.Box{
		Manager: chat.Manager, Memory: &c.told, Language: s.language, Workspace: s.workspace, Origin: c.origin,
		Wake: s.wake, CarryOver: s.carryOver, Guard: s.guard, Layers: s.layers, ResultsWith: s.resultsWith,
		Shell:         func() string { return s.describeShell(ctx) },
		OpensNoEditor: func() bool { return s.environment().with(s.env)["GIT_EDITOR"] == "true" },
		Mask:          s.mask,
		Launch: func(ctx context.Context, p wire.StartParams, model *tools.ModelParams) (*tasks.Reading, error) {
			return c.launch(ctx, chat, p, model)
		},
	}
}

func (c *session) listTools(ctx context.Context, p wire.ToolListParams) (any, error) {
	var check checker
	maxWait := check.duration("maxWaitMs", p.MaxWaitMs, forever)
	if check.err != nil {
		return nil, check.err
	}
	return wire.ToolList{Tools: c.toolbox(ctx, chatRef{workspace: c.view.home}).List(maxWait)}, nil
}

func (c *session) callTool(ctx context.Context, p wire.CallParams) (any, error) {
	// The id is the editor's choice, so a bad one is not the model's to correct.
	var check checker
	id := check.taskID(p.TaskID)
	limits := tools.Limits{
		Bytes:        check.number("maxBytes", p.MaxBytes, math.MaxInt32, tools.LeastMaxBytes, math.MaxInt),
		Wait:         check.duration("maxWaitMs", p.MaxWaitMs, forever),
		ApprovalWait: check.duration("approvalWaitMs", p.ApprovalWaitMs, reply.DefaultWait),
		AttachWithin: check.duration("attachWithinMs", p.AttachWithinMs, forever),
	}
	if p.Resume && p.Name == "execute" && id == "" {
		check.complain("resume needs the taskId")
	}
	if check.err != nil {
		return nil, check.err
	}
	use := toChange
	if p.ChatTitle != "" {
		use = asAgent
	}
	chat := c.view.chatToStartIn(ctx, p.ChatID, use)
	p.ChatID = chat.id
	if id != "" && p.Name == "execute" && !p.Resume && c.server.workspaces.hasTaskNear(chat.workspace, id) {
		return nil, rpc.Invalid("taskId %q is in use", id)
	}
	return c.toolbox(ctx, chat).Call(ctx, p, limits)
}
