package tools

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/tasks"
)

// typeOrAsk types into a task, unless that could do more than the default sandbox allows.
func (c *call) typeOrAsk(task *tasks.Task, in tasks.Input, asWritten string) error {
	sandboxed, grants := task.Confinement()
	if !c.Guard || sandboxed && len(grants) == 0 && c.Restriction.Reason == "" {
		return task.Input(in)
	}
	approval := tasks.Approval{Command: escape.Invisible(asWritten), Reason: "It is typed into a command that may do more than the sandbox allows", Needs: grants}
	if !sandboxed {
		approval.Reason = "It is typed into a command that runs without a sandbox"
	}
	approval.Reason = cmp.Or(escape.Invisible(c.Restriction.Reason), approval.Reason)
	if in.EOF {
		approval.Command += "⟨Ctrl-D⟩"
	}
	return task.AskToType(in, approval)
}

// signalOrAsk signals a task, unless that is the person's own.
func (c *call) signalOrAsk(task *tasks.Task, signal tasks.Signal) error {
	if !c.Guard || task.ByModel() {
		return task.Signal(signal, true)
	}
	return task.AskToSignal(signal, tasks.Approval{Command: escape.Invisible(task.Snapshot().Command), Reason: "It stops a command that you started"})
}

// afterAnswer puts a wait for the answer to the task's question before the
// reply's own, if the client asked for one. Without an answer, that is the only wait.
func (c *call) afterAnswer(task *tasks.Task, later *rpc.Later) *rpc.Later {
	if c.ApprovalWaitMs == nil {
		return later
	}
	return c.afterAnswerAlways(task, later)
}

// afterAnswerAlways is afterAnswer for a reply whose own wait does not suit a person's answer.
func (c *call) afterAnswerAlways(task *tasks.Task, later *rpc.Later) *rpc.Later {
	if task.Snapshot().Approval == nil {
		return later
	}
	own := later.Wait
	later.Wait = func(ctx context.Context) error {
		waiting, stop := context.WithTimeout(ctx, c.limits.ApprovalWait)
		defer stop()
		if !task.AwaitAnswer(waiting) && task.Snapshot().Approval != nil || own == nil {
			return ctx.Err()
		}
		return own(ctx)
	}
	return later
}

// awaitingApproval is the whole result for a task with an open question. It
// tells nothing that a later result would then leave out.
func (c *call) awaitingApproval(s tasks.Snapshot) result {
	res := result{
		Status: statusWaitingForApproval, Command: shorten(s.Command, echoedCommand), Running: true, ProcessID: s.ID,
		WallDurationMs: s.Elapsed(time.Now()).Milliseconds(), state: stateOf(s), notes: []string{c.aboutApproval(s)},
	}
	c.addPlace(&res, s, false)
	return res
}

func (c *call) aboutApproval(s tasks.Snapshot) string {
	what := "It has not started"
	if s.PID != 0 {
		what = whatIsHeld(s.Approval) + " is held back"
	}
	return what + " until the user approves: " + strings.TrimSuffix(c.Mask(s.Approval.Reason), ".") + ". " +
		"They can answer on its chip, or with `chipd approve " + s.ID + "` in a terminal of their own. " +
		"Do not repeat it; process_output waits for the answer."
}

func whatIsHeld(a *tasks.Approval) string {
	if a.Input {
		return "The text"
	}
	return "The signal"
}

// whyNotSent explains a question that has closed without effect.
func whyNotSent(d *tasks.Dropped) string {
	if d.Refused {
		return whatIsHeld(d.Approval) + " was not sent, because the user said no. Do not try again unless asked to." + chips.Said(d.Message)
	}
	return whatIsHeld(d.Approval) + " was not sent, because the process moved on or ended, or ten minutes passed, before the user approved it."
}

// newlyDropped is whyNotSent if the model has not been told of it, and otherwise "".
func (c *call) newlyDropped(s tasks.Snapshot) string {
	if s.Dropped == nil || c.once(s.Dropped.ID) == "" {
		return ""
	}
	return whyNotSent(s.Dropped)
}
