// Package tools offers tasks to a model as five tools. It is a thin layer: it
// reads arguments, calls what the protocol's methods call, and words the result
// for the model, always in English.
package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

// Box is the tools as one client has them.
type Box struct {
	Manager   *tasks.Manager
	Memory    *Memory
	Language  chips.Language
	Workspace string

	// The client's options.
	Wake        bool
	CarryOver   bool
	Guard       bool
	Layers      []string // of the guard's sandbox
	ResultsWith string

	Shell         func() string // for the description; it may block
	OpensNoEditor func() bool
	Launch        func(ctx context.Context, p wire.StartParams, model *ModelParams) (*tasks.Reading, error)
	Mask          func(string) string
}

// ModelParams are what execute adds to the params of a start.
type ModelParams struct {
	ChatTitle string
	Needs     []string
}

// call is one use of a tool.
type call struct {
	Box
	wire.CallParams
	ctx    context.Context // of the call's effect; its wait has another
	remark string          // on the arguments, for the result's note
}

type tool struct {
	name     string
	hints    wire.Annotations
	describe func(Box) string
	schema   func(Box) []byte
	run      func(call) (any, error) // an error is for the model
}

// A command, and so a line typed into one, can do anything. Reading output twice gives different text.
var all = []tool{
	define("execute", describeExecute, call.execute, wire.Annotations{Title: "Run a command", DestructiveHint: true, OpenWorldHint: true}),
	define("process_output", always(describeOutput), call.output, wire.Annotations{Title: "Read a process's output", ReadOnlyHint: true}),
	define("process_list", always(describeList), call.list, wire.Annotations{Title: "List processes", ReadOnlyHint: true, IdempotentHint: true}),
	define("process_signal", always(describeSignal), call.signal, wire.Annotations{Title: "Stop a process", DestructiveHint: true}),
	define("process_input", always(describeInput), call.input, wire.Annotations{Title: "Type into a process", DestructiveHint: true, OpenWorldHint: true}),
}

func always(description string) func(Box) string { return func(Box) string { return description } }

func define[A any](name string, describe func(Box) string, run func(call, A) (any, error), hints wire.Annotations) tool {
	return tool{name, hints, describe, schemaOf[A], func(c call) (any, error) {
		args, remark, err := decode[A](c.Box, c.Arguments)
		if err != nil {
			return nil, err
		}
		c.remark = remark
		return run(c, args)
	}}
}

// List describes the tools.
func (b Box) List() []wire.Tool {
	list := make([]wire.Tool, len(all))
	for i, t := range all {
		list[i] = wire.Tool{Name: t.name, Description: t.describe(b), InputSchema: t.schema(b), Annotations: &t.hints}
	}
	return list
}

// Call carries out a tool call, as an rpc.Handler does. Only an unknown tool is
// an error; any other refusal is a result for the model.
func (b Box) Call(ctx context.Context, p wire.CallParams) (any, error) {
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == p.Name })
	if i < 0 {
		names := make([]string, len(all))
		for i, t := range all {
			names[i] = t.name
		}
		return nil, rpc.Invalid("name must be one of %s, not %.80q", strings.Join(names, ", "), p.Name)
	}
	c := call{Box: b, CallParams: p, ctx: ctx}
	result, err := all[i].run(c)
	if err != nil {
		return c.refusal(err, b.Language.RefusedRow(p.Name)), nil
	}
	return result, nil
}

func (c call) refusal(err error, row chips.Row) wire.CallResult {
	text := rpc.Marshal(struct {
		Success bool   `json:"success"`
		Error   string `json:"error"`
	}{Error: c.Mask(err.Error())})
	return wire.CallResult{Text: string(text), IsError: true, Row: wire.Row(row)}
}

func (c call) find(id string) (*tasks.Task, error) {
	task, err := c.Manager.FindIn(c.ChatID, id)
	if err != nil {
		return nil, fmt.Errorf("this chat has no process %.200q; process_list gives the ids that it has", id)
	}
	return task, nil
}

// errEnded tells the model that a process is past signals and input.
func errEnded(s tasks.Snapshot) error {
	return fmt.Errorf("the process has ended already: it %s; process_output gives what you have not read", chips.Outcome(s))
}
