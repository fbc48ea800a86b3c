package tools

import (
	"errors"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

func (c call) execute(args executeArgs) (any, error) {
	if strings.TrimSpace(args.Command) == "" {
		return nil, errors.New("command is blank")
	}
	if _, err := reply.Pattern("ready_pattern", args.ReadyPattern); err != nil {
		return nil, err
	}
	params := wire.StartParams{
		ChatID: c.ChatID, TaskID: c.TaskID, Command: args.Command, Intent: args.ModelIntent, Cwd: args.Workdir,
		Background: args.RunInBackground, ReadyPattern: args.ReadyPattern,
	}
	if args.WakeOnExit && c.Wake {
		params.Delivery = string(tasks.Wake)
	}
	reading, err := c.Launch(c.ctx, params, c.ChatTitle)
	if err != nil {
		command := c.Mask(args.Command)
		failure := result{Command: echo(command), Error: c.Mask(err.Error()), Note: c.remark}
		return wire.CallResult{Text: string(rpc.Marshal(failure)), IsError: true, Row: wire.Row(c.Language.LaunchFailedRow(command))}, nil
	}
	reading.ForModel()

	chosen := reading.Task().Snapshot().Backgrounded
	wait := reply.DefaultWait
	if chosen && args.ReadyPattern == "" {
		wait = 0
	}
	return reply.Start(reading, args.Timeout.or(wait), reply.DefaultMaxBytes, func(r tasks.Report) any {
		s, res := r.Task, c.resultOf(r)
		if res.Running {
			res.Backgrounded = s.Backgrounded
			res.Success = res.Success && (s.Backgrounded || s.Phase == tasks.Ready)
			res.Note = strings.TrimSpace(whyStillRunning(s, chosen, args.ReadyPattern != "") + " " + res.Note)
		}
		return c.answer(res, s, c.Language.StartRow(s, time.Now()))
	}), nil
}

func whyStillRunning(s tasks.Snapshot, chosen, awaitedReady bool) string {
	switch {
	case s.Backgrounded && !chosen:
		return movedByUser
	case s.Phase != tasks.Running:
		return ""
	case awaitedReady:
		return "The wait ran out before a line matched ready_pattern; the command was not stopped."
	case chosen:
		return ""
	default:
		return "The wait ran out; the command was not stopped."
	}
}
