package tools

import (
	"errors"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// inputPatience is how long to wait for the process to finish or ask again.
const inputPatience = 1500 * time.Millisecond

// enterKey sends what a keyboard does. A program that reads lines still gets
// "\n", and a menu that reads keys knows no other Enter.
var enterKey = strings.NewReplacer("\r\n", "\r", "\n", "\r")

func (c *call) input(args inputArgs) (*rpc.Later, error) {
	if args.Text == "" && !args.EOF {
		return nil, errors.New(`give text, eof or both; to press Enter, the text is "\n"`)
	}
	until, err := reply.Pattern("until", args.Until)
	if err != nil {
		return nil, err
	}
	task, err := c.find(args.ProcessID)
	if err != nil {
		return nil, err
	}
	if s := task.Snapshot(); s.Outcome != nil && !c.Resume {
		return nil, errEnded(s)
	}
	reading, err := task.Read(tasks.Query{Until: until, Consume: true, Model: true})
	if err != nil {
		return nil, err
	}
	if err := c.send(task, args); err != nil {
		reading.Done(false)
		return nil, err
	}
	wait := inputPatience
	if until != nil {
		wait = reply.DefaultWait
	}
	c.reading = reading
	later := reply.Reading(reading, args.WaitTimeout.or(wait), c.outputBytes(args.MaxBytes), func(r tasks.Report) any {
		return c.answer(c.fitted(r, func(r tasks.Report) result {
			res := c.resultOf(r)
			typed := r.Task.Approval == nil && r.Task.Dropped == nil
			res.Success = typed && (res.Success || res.Running)
			if typed && res.Running && !args.EOF && strings.TrimRight(args.Text, "\r\n") == args.Text {
				res.addNote(c.once("The text did not end in a newline, so Enter was not pressed."))
			}
			return res
		}), r.Task, c.Language.InputRow(r.Task))
	})
	report := later.Result
	later.Result = func() any {
		if s := task.Snapshot(); s.Approval != nil { // and its output stays unread
			return c.answer(c.awaitingApproval(s), s, c.Language.InputRow(s))
		}
		return report()
	}
	if args.WaitTimeout.given {
		return c.afterAnswer(task, later), nil
	}
	return c.afterAnswerAlways(task, later), nil
}

// send types the text, or has it held for approval.
func (c *call) send(task *tasks.Task, args inputArgs) error {
	if c.Resume {
		return nil
	}
	if task.WantsSecret() {
		return errors.New("the process is asking for a secret, which only the user may type; tell them so, and do not ask for it")
	}
	if strings.Contains(args.Text, mask) && c.hasShownMask() {
		return errMaskWrittenBack
	}
	err := c.typeOrAsk(task, tasks.Input{Text: enterKey.Replace(args.Text), EOF: args.EOF, Paste: true}, args.Text)
	if s := task.Snapshot(); err != nil && s.Outcome != nil {
		return errEnded(s)
	}
	return err
}
