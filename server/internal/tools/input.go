package tools

import (
	"errors"
	"strings"
	"time"

	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// inputPatience is how long to wait for the process to finish or ask again.
const inputPatience = 1500 * time.Millisecond

// enterKey sends what a keyboard does. A program that reads lines still gets
// "\n", and a menu that reads keys knows no other Enter.
var enterKey = strings.NewReplacer("\r\n", "\r", "\n", "\r")

func (c call) input(args inputArgs) (any, error) {
	if args.Text == "" && !args.EOF {
		return nil, errors.New(`give text, eof or both; to press Enter, the text is "\n"`)
	}
	task, err := c.find(args.ProcessID)
	if err != nil {
		return nil, err
	}
	if s := task.Snapshot(); s.Outcome != nil {
		return nil, errEnded(s)
	}
	if task.WantsSecret() {
		return nil, errors.New("the process is asking for a secret, which only the user may type, in the editor; tell them so, and do not ask for it")
	}
	reading, err := task.Read(tasks.Query{Consume: true, Model: true})
	if err != nil {
		return nil, err
	}
	if err := task.Input(tasks.Input{Text: enterKey.Replace(args.Text), EOF: args.EOF}); err != nil {
		reading.Done(false)
		if errors.Is(err, tasks.ErrWrongState) {
			err = errEnded(task.Snapshot())
		}
		return nil, err
	}
	return reply.Reading(reading, inputPatience, reply.DefaultMaxBytes, func(r tasks.Report) any {
		res := c.resultOf(r)
		if res.Running && !args.EOF && strings.TrimRight(args.Text, "\r\n") == args.Text {
			res.addNote("The text did not end in a newline, so Enter was not pressed.")
		}
		return c.answer(res, r.Task, c.Language.InputRow(r.Task))
	}), nil
}
