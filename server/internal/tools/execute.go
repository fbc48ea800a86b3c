package tools

import (
	"errors"
	"regexp"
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
	reading, err := c.start(args)
	if err != nil {
		command := c.Mask(args.Command)
		failure := result{Command: shorten(command, echoedCommand), Cwd: c.newDir(), Error: c.Mask(err.Error()), Note: c.remark}
		return wire.CallResult{Text: string(rpc.Marshal(failure)), IsError: true, Row: wire.Row(c.Language.LaunchFailedRow(command))}, nil
	}
	reading.ForModel()

	chosen := reading.Task().Snapshot().Backgrounded
	wait := reply.DefaultWait
	if chosen && args.ReadyPattern == "" {
		wait = 0
	}
	awaitsPattern := args.ReadyPattern != ""
	later := reply.Start(reading, args.Timeout.or(wait), args.MaxBytes.bytes(), func(r tasks.Report) any {
		s, res := r.Task, c.resultOf(r)
		if s.Approval != nil {
			return c.answer(res, s, c.Language.StartRow(s, time.Now()))
		}
		if res.Running {
			res.Backgrounded = s.Backgrounded
			res.Success = res.Success && (s.Backgrounded || awaitsPattern && res.Status == statusReady)
			res.Note = whyStillRunning(res, chosen, awaitsPattern, s.Phase == tasks.Stopping)
		}
		if interactiveRebase.MatchString(args.Command) && !strings.Contains(args.Command, "EDITOR") && c.OpensNoEditor() {
			res.addNote(c.once(noEditor))
		}
		return c.answer(res, s, c.Language.StartRow(s, time.Now()))
	})
	return c.afterAnswer(reading.Task(), later), nil
}

func (c call) start(args executeArgs) (*tasks.Reading, error) {
	if c.Resume {
		task, err := c.find(*c.TaskID)
		if err != nil {
			return nil, err
		}
		return task.ResumeStart(args.ReadyPattern != "")
	}
	params := wire.StartParams{
		ChatID: c.ChatID, TaskID: c.TaskID, Command: args.Command, Intent: args.ModelIntent, Cwd: args.Workdir,
		Background: args.RunInBackground, ReadyPattern: args.ReadyPattern, Terminal: args.Terminal,
	}
	if args.WakeOnExit && c.Wake {
		params.Delivery = string(tasks.Wake)
	}
	return c.Launch(c.ctx, params, &ModelParams{c.ChatTitle, args.Needs})
}

var interactiveRebase = regexp.MustCompile(`\bgit\b[^\n;&|]*\brebase\b[^\n;&|]*\s(-i|--interactive)\b`)

// whyStillRunning returns the result's note, after why the wait has ended if the status does not say.
func whyStillRunning(res result, chosen, awaitsPattern, stopping bool) string {
	var why string
	switch {
	case res.Backgrounded && !chosen:
		why = movedByUser
	case res.Status == statusReady && !chosen && !awaitsPattern:
		return "It listens on a port and still runs, so there is no result yet. If it is meant to end, process_output waits for that."
	case res.Status != statusRunning || stopping:
	case awaitsPattern:
		why = "The wait ran out before a line matched ready_pattern; the command was not stopped."
	case !chosen:
		why = "The wait ran out; the command was not stopped."
	}
	return strings.TrimSpace(why + " " + res.Note)
}
