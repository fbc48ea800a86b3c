package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// leastPatience gives a killed process time to be seen dead, however short the grace.
const leastPatience = 250 * time.Millisecond

type signalResult struct {
	Success bool   `json:"success"`
	Status  string `json:"status,omitzero"`
	Running bool   `json:"running"`
	Message string `json:"message"`
	Error   string `json:"error,omitzero"` // as in every refusal
}

func (c *call) signal(args signalArgs) (*rpc.Later, error) {
	task, err := c.find(args.ProcessID)
	if err != nil {
		return nil, err
	}
	if s := task.Snapshot(); s.Outcome != nil && !c.Resume {
		return atOnce(c.tooLate(s)), nil
	}
	// The reading marks an end that this call reports as heard, so that no notice repeats it.
	reading, err := task.Read(tasks.Query{Consume: true})
	if err != nil {
		return nil, err
	}
	if !c.Resume {
		err = c.signalOrAsk(task, tasks.Signal(args.Signal))
	}
	if err != nil {
		reading.Done(false)
		if s := task.Snapshot(); s.Outcome != nil {
			return atOnce(c.tooLate(s)), nil
		}
		return nil, err
	}
	c.reading = reading
	asked := c.Guard && !task.ByModel()
	return c.afterAnswerAlways(task, &rpc.Later{
		Wait: func(ctx context.Context) error {
			if asked && task.Snapshot().Dropped != nil {
				return nil
			}
			return awaitEffect(ctx, task)
		},
		Result: func() any {
			s := task.Snapshot()
			if s.Status() == tasks.Cancelled && s.Dropped == nil {
				reading.Report(reply.DefaultMaxBytes)
			}
			res := signalResult{Success: true, Running: s.Outcome == nil, Message: effectOf(args.Signal, s)}
			switch {
			case asked && s.Approval != nil:
				res.Success, res.Status, res.Message = false, statusWaitingForApproval, c.aboutApproval(s)
			case asked && s.Dropped != nil:
				res.Success, res.Message = false, cmp.Or(c.newlyDropped(s), whyNotSent(s.Dropped))
			case s.Outcome != nil && hasUnread(task):
				res.Message += " It has unread output, which process_output gives."
			}
			return wire.CallResult{
				Text: c.plain([]string{stateOf(s), res.Message}, ""), Data: rpc.Marshal(res),
				Row: reply.Row(c.Language.SignalRow(s)), Task: new(reply.Task(s)),
			}
		},
		Done: reading.Done,
	}), nil
}

// tooLate refuses a signal for a task that has finished.
func (c *call) tooLate(s tasks.Snapshot) wire.CallResult {
	refused := c.refusal(errEnded(s))
	refused.Data = rpc.Marshal(signalResult{Message: "No signal was sent.", Error: errEnded(s).Error()})
	refused.Task = new(reply.Task(s))
	return refused
}

// awaitEffect waits for the grace, and then for a task that has begun to end.
func awaitEffect(ctx context.Context, task *tasks.Task) error {
	grace, cancel := context.WithTimeout(ctx, max(task.Grace(), leastPatience))
	defer cancel()
	if task.AwaitEnd(grace) != nil && task.Snapshot().Phase == tasks.Stopping {
		return task.AwaitEnd(ctx)
	}
	return ctx.Err()
}

func effectOf(signal string, s tasks.Snapshot) string {
	switch {
	case s.Outcome == nil && signal != string(tasks.Kill):
		return fmt.Sprintf("Sent %s, but the process is still running. Wait for it with process_output, or send kill.", signal)
	case s.Outcome == nil:
		return "Sent kill, but the process is still running; it may belong to another user."
	case s.Outcome.NeverRan:
		return "It " + chips.Outcome(s) + "."
	case len(s.Outcome.Survivors) > 0:
		return fmt.Sprintf("Sent %s. The command has ended, but the processes with the pids %v could not be killed.", signal, s.Outcome.Survivors)
	default:
		return fmt.Sprintf("Sent %s, and the process has ended.", signal)
	}
}

// hasUnread reports whether the task has printed more for the model than the terminal's echo of Ctrl-C.
func hasUnread(task *tasks.Task) bool {
	look, err := task.Read(tasks.Query{Model: true})
	if err != nil {
		return false
	}
	defer look.Done(false)
	return strings.TrimSpace(strings.ReplaceAll(look.Report(reply.LeastMaxBytes).Output, "^C", "")) != ""
}
