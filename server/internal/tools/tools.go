// Package tools offers tasks to a model as five tools. It is a thin layer: it
// reads arguments, calls what the protocol's methods call, and words the result
// for the model, always in English.
package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// Box is the tools as one client has them.
type Box struct {
	Manager   *tasks.Manager
	Memory    *Memory
	Language  chips.Language
	Workspace string
	Origin    int // the client, for its leases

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
	ChatTitle   string
	Needs       []string
	Restriction wire.Restriction
}

// call is one use of a tool.
type call struct {
	Box
	wire.CallParams
	limits  Limits
	begunAt time.Time
	ctx     context.Context // of the call's effect; its wait has another

	remark  string         // on the arguments, for the result's note
	reading *tasks.Reading // nil unless its reply can deliver output or a result
	told    []string       // what it is the first to tell; see once
}

type tool struct {
	name     string
	hints    wire.Annotations
	describe func(Box) string
	schema   func(Box) []byte
	run      func(*call) (*rpc.Later, error) // an error is for the model
}

// A command, and so a line typed into one, can do anything. Reading output twice gives different text.
var all = []tool{
	define("execute", describeExecute, (*call).execute, wire.Annotations{Title: "Run a command", DestructiveHint: true, OpenWorldHint: true}),
	define("process_output", always(describeOutput), (*call).output, wire.Annotations{Title: "Read a process's output", ReadOnlyHint: true}),
	define("process_list", always(describeList), (*call).list, wire.Annotations{Title: "List processes", ReadOnlyHint: true, IdempotentHint: true}),
	define("process_signal", always(describeSignal), (*call).signal, wire.Annotations{Title: "Stop a process", DestructiveHint: true}),
	define("process_input", always(describeInput), (*call).input, wire.Annotations{Title: "Type into a process", DestructiveHint: true, OpenWorldHint: true}),
}

func always(description string) func(Box) string { return func(Box) string { return description } }

func define[A any](name string, describe func(Box) string, run func(*call, A) (*rpc.Later, error), hints wire.Annotations) tool {
	return tool{name, hints, describe, schemaOf[A], func(c *call) (*rpc.Later, error) {
		args, remark, err := decode[A](c.Box, c.Arguments)
		if err != nil {
			return nil, err
		}
		c.remark = remark
		return run(c, args)
	}}
}

// List describes the tools, for a client that lets a call take maxWait.
func (b Box) List(maxWait time.Duration) []wire.Tool {
	list := make([]wire.Tool, len(all))
	for i, t := range all {
		list[i] = wire.Tool{
			Name: t.name, Description: withWaits(t.describe(b), maxWait), Annotations: &t.hints,
			InputSchema: []byte(withWaits(string(t.schema(b)), maxWait)),
		}
	}
	return list
}

// Call carries out a tool call, as an rpc.Handler does. Only an unknown tool and
// too many leases are errors; any other refusal is a result for the model.
func (b Box) Call(ctx context.Context, p wire.CallParams, limits Limits) (any, error) {
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == p.Name })
	if i < 0 {
		names := make([]string, len(all))
		for i, t := range all {
			names[i] = t.name
		}
		return nil, rpc.Invalid("name must be one of %s, not %.80q", strings.Join(names, ", "), p.Name)
	}
	if p.Lease = p.Lease || p.Attach; p.Lease {
		if err := b.Manager.AdmitLease(b.Origin); err != nil {
			return nil, err
		}
	}
	c := &call{Box: b, CallParams: p, limits: limits, begunAt: time.Now(), ctx: ctx}
	later, err := all[i].run(c)
	if err != nil {
		c.reading, later = nil, atOnce(c.refusal(err))
	}
	return c.delivered(c.inTime(later)), nil
}

func atOnce(result wire.CallResult) *rpc.Later {
	return &rpc.Later{Result: func() any { return result }}
}

func (c *call) refusal(err error) wire.CallResult {
	data := struct {
		Success bool   `json:"success"`
		Error   string `json:"error"`
	}{Error: c.Mask(err.Error())}
	return wire.CallResult{
		Text: c.plain([]string{"error: " + data.Error}, ""), Data: rpc.Marshal(data), IsError: true,
		Row: reply.Row(c.Language.RefusedRow(c.Name)),
	}
}

func (c *call) find(id string) (*tasks.Task, error) {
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
