package tools

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// foregroundWait is long, since a prompt, readiness and watching end a wait anyway.
const foregroundWait = 2 * time.Minute

func (c *call) execute(args executeArgs) (*rpc.Later, error) {
	if strings.TrimSpace(args.Command) == "" {
		return nil, errors.New("command is blank")
	}
	if _, err := reply.Pattern("ready_pattern", args.ReadyPattern); err != nil {
		return nil, err
	}
	reading, err := c.start(args)
	if err != nil {
		return atOnce(c.launchFailure(c.Mask(args.Command), err)), nil
	}
	reading.ForModel()
	c.reading = reading

	chosen, awaitsPattern := reading.Task().Snapshot().Backgrounded, args.ReadyPattern != ""
	wait := foregroundWait
	switch {
	case chosen && awaitsPattern:
		wait = reply.DefaultWait
	case chosen:
		wait = 0
	}
	later := reply.Start(reading, args.Timeout.or(wait), c.outputBytes(args.MaxBytes), func(r tasks.Report) any {
		return c.answer(c.fitted(r, func(r tasks.Report) result {
			return c.started(r, args, chosen)
		}), r.Task, c.Language.StartRow(r.Task, time.Now()))
	})
	if !chosen && !args.Timeout.given && !c.Resume { // so that the model can soon tell the user of a question
		return c.afterAnswerAlways(reading.Task(), later), nil
	}
	return c.afterAnswer(reading.Task(), later), nil
}

// started words a report as the result of execute. chosen says that the model chose the background.
func (c *call) started(r tasks.Report, args executeArgs, chosen bool) result {
	s, res, awaitsPattern := r.Task, c.resultOf(r), args.ReadyPattern != ""
	if s.Approval != nil {
		return res
	}
	c.addPlace(&res, s, args.Workdir == "")
	if res.Running {
		res.Backgrounded = s.Backgrounded
		passed := res.Status == statusWatching && s.LastRun == tasks.RunPassed
		res.Success = res.Success && (s.Backgrounded || passed || awaitsPattern && res.Status == statusReady)
		res.notes = slices.Insert(res.notes, 0, whyStillRunning(res, chosen, awaitsPattern, s.Phase == tasks.Stopping)...)
	}
	if res.Status == statusRunning && !s.Backgrounded {
		res.addNote(c.aboutOtherPrompt())
	}
	if interactiveRebase().MatchString(args.Command) && !strings.Contains(args.Command, "EDITOR") && c.OpensNoEditor() {
		res.addNote(c.once(noEditor))
	}
	return res
}

// aboutOtherPrompt is for a command that may hang on a server which stands at a breakpoint.
func (c *call) aboutOtherPrompt() string {
	for _, s := range c.Manager.List(c.ChatID) {
		if s.Phase == tasks.WaitingForInput {
			return "Process " + s.ID + " is waiting for input, which may be what holds this one up."
		}
	}
	return ""
}

func (c *call) launchFailure(command string, err error) wire.CallResult {
	res := result{Command: shorten(command, echoedCommand), Error: c.Mask(err.Error())}
	c.addPlace(&res, tasks.Snapshot{}, errors.Is(err, tasks.ErrLaunch)) // its directory may be gone
	failure := c.encode(res, c.Language.LaunchFailedRow(command))
	failure.IsError = true
	return failure
}

func (c *call) start(args executeArgs) (*tasks.Reading, error) {
	if c.Resume {
		task, err := c.find(*c.TaskID)
		if err != nil {
			return nil, err
		}
		return task.ResumeStart(args.ReadyPattern != "")
	}
	if c.writesMaskBack(args.Command) {
		return nil, errMaskWrittenBack
	}
	params := wire.StartParams{
		ChatID: c.ChatID, TaskID: c.TaskID, Command: args.Command, Intent: args.ModelIntent, Cwd: args.Workdir,
		Background: args.RunInBackground, ReadyPattern: args.ReadyPattern, Terminal: args.Terminal,
	}
	if args.WakeOnExit && c.Wake {
		params.Delivery = string(tasks.Wake)
	}
	return c.Launch(c.ctx, params, &ModelParams{c.ChatTitle, args.Needs, c.Restriction})
}

var interactiveRebase = lazy.Regexp(`\bgit\b[^\n;&|]*\brebase\b[^\n;&|]*\s(-i|--interactive)\b`)

// whyStillRunning says why the wait has ended, if the status does not.
func whyStillRunning(res result, chosen, awaitsPattern, stopping bool) []string {
	switch {
	case res.Backgrounded && !chosen:
		return []string{movedByUser}
	case res.Status == statusReady && !chosen && !awaitsPattern:
		return []string{"It listens on a port and still runs, so there is no result yet. " +
			"If it is meant to end, process_output waits for that."}
	case res.Status != statusRunning || stopping:
	case awaitsPattern:
		return []string{"The wait ran out before a line matched ready_pattern; the command was not stopped."}
	case !chosen:
		return []string{"The wait ran out; the command was not stopped."}
	}
	return nil
}
