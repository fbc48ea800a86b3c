package editortest

import (
	"encoding/json"
	"strconv"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/rpc"
)

// Call is a request that was sent.
type Call struct {
	editor *Editor
	id     int
	method string
}

// Send sends a request without waiting for its reply.
func (e *Editor) Send(method string, params any) Call {
	e.mu.Lock()
	e.lastID++
	call := Call{e, e.lastID, method}
	e.mu.Unlock()
	e.WriteFrame(string(rpc.Marshal(P{"jsonrpc": "2.0", "id": call.id, "method": method, "params": params})))
	return call
}

// Cancel sends $/cancelRequest.
func (c Call) Cancel() { c.editor.Notify("$/cancelRequest", P{"id": c.id}) }

// Index waits for the reply and returns its place in Messages, or -1 if the
// server's output ended without it.
func (c Call) Index() int {
	c.editor.t.Helper()
	index := -1
	c.editor.await("the reply to "+c.method, func() bool {
		at, ok := c.editor.replies[strconv.Itoa(c.id)]
		if ok {
			index = at
		}
		return ok
	})
	return index
}

// Answered reports whether the reply has arrived, without waiting.
func (c Call) Answered() bool {
	c.editor.mu.Lock()
	defer c.editor.mu.Unlock()
	_, ok := c.editor.replies[strconv.Itoa(c.id)]
	return ok
}

// Reply waits for the reply, whatever it is.
func (c Call) Reply() Message {
	c.editor.t.Helper()
	index := c.Index()
	require.NotEqual(c.editor.t, -1, index, "the server's output ended before the reply to %s", c.method)
	return c.editor.Messages()[index]
}

// Refusal waits for the reply, which must be an error.
func (c Call) Refusal() *jsonrpc2.Error {
	c.editor.t.Helper()
	reply := c.Reply()
	require.NotNil(c.editor.t, reply.Error, "%s was not refused: %s", c.method, reply.Result)
	return reply.Error
}

// Result waits for the reply, which must be a result.
func Result[T any](c Call) (result T) {
	c.editor.t.Helper()
	reply := c.Reply()
	require.Nil(c.editor.t, reply.Error, "%s was refused", c.method)
	require.NoError(c.editor.t, json.Unmarshal(reply.Result, &result))
	return result
}

// Do sends a request and waits until it has succeeded.
func (e *Editor) Do(method string, params any) {
	e.t.Helper()
	Result[json.RawMessage](e.Send(method, params))
}

// Notifications returns the params of those with the method so far.
func Notifications[T any](e *Editor, method string) (all []T) {
	e.t.Helper()
	for _, message := range e.Messages() {
		if message.Method == method {
			var params T
			require.NoError(e.t, json.Unmarshal(message.Params, &params))
			all = append(all, params)
		}
	}
	return all
}

// AwaitNotification returns the first with the method, past or future, that matches.
func AwaitNotification[T any](e *Editor, method string, matches func(T) bool) (match T) {
	e.t.Helper()
	e.Await(method, func(message Message) bool {
		match = *new(T)
		return message.Method == method && json.Unmarshal(message.Params, &match) == nil && matches(match)
	})
	return match
}
