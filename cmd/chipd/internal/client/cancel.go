package client

import (
	"context"
	"encoding/json"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// CallToEnd is Call, but waits for the reply even after $/cancelRequest. It is
// for requests whose reply may consume a result.
func (c *Client) CallToEnd(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stop := func() bool { return false }
	defer func() { stop() }()
	return c.Call(context.WithValue(context.WithoutCancel(ctx), sentKey{}, func(id int64) {
		stop = context.AfterFunc(ctx, func() { _ = c.cancelRequest(id) }) // a lost server fails the call
	}), method, params, result)
}

func (c *Client) cancelRequest(id int64) error {
	return c.conn.Notify(context.Background(), protocol.MethodCancelRequest, map[string]int64{"id": id})
}

// sentKey is the context key of a function that gets a request's id once it is sent.
type sentKey struct{}

// announcing calls that function, since jsonrpc2 tells the id only with the reply.
type announcing struct{ jsonrpc2.Stream }

func (a announcing) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	n, err := a.Stream.Write(ctx, message)
	if sent, ok := ctx.Value(sentKey{}).(func(int64)); ok && err == nil {
		var call struct{ ID int64 }
		err = json.Unmarshal(jsonrpc2.AppendMessage(nil, message), &call)
		if err == nil {
			sent(call.ID)
		}
	}
	return n, err
}
