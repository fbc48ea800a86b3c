// Package client speaks the chipd protocol as any editor does. The command
// line and the MCP relay have no other way to the tasks.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/chipd/chipd/internal/wire"
)

// shutdownLimit is how long Close waits for the server to agree.
const shutdownLimit = 10 * time.Second

// Config says how to open a connection.
type Config struct {
	Workspace string
	Locale    string
	Options   wire.Options
	// Those of these that are set get the notifications, in order. They must not call the client.
	OnChips  func(wire.Chat)
	OnOutput func(wire.RawOutput)
	OnWake   func(wire.ChatTasks)
	// Trace, if set, gets a line for each message.
	Trace io.Writer
}

// Client is an initialized connection. It is safe for concurrent use.
type Client struct {
	conn jsonrpc2.Conn
}

// Open initializes the server at the other end of the stream, which it owns
// from then on. Closing the stream must end a read of it.
func Open(ctx context.Context, stream io.ReadWriteCloser, config Config) (*Client, error) {
	framed := jsonrpc2.NewHeaderStream(stream)
	if config.Trace != nil {
		framed = traced{framed, config.Trace}
	}
	c := &Client{conn: jsonrpc2.NewConn(announcing{framed})}
	c.conn.Go(context.WithoutCancel(ctx), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		switch request.Method() {
		case "chips/didChange":
			pass(request, config.OnChips)
		case "task/didOutput":
			pass(request, config.OnOutput)
		case "chat/wake":
			pass(request, config.OnWake)
		}
		return nil, nil
	})
	params := map[string]any{"rootUri": uri.File(config.Workspace), "locale": config.Locale, "capabilities": struct{}{}, "initializationOptions": config.Options}
	err := c.Call(ctx, protocol.MethodInitialize, params, nil)
	if err == nil {
		err = c.conn.Notify(ctx, protocol.MethodInitialized, struct{}{})
	}
	if err != nil {
		c.conn.Close()
		return nil, err
	}
	return c, nil
}

func pass[P any](notification *jsonrpc2.Request, to func(P)) {
	var params P
	if to != nil && json.Unmarshal(notification.Params(), &params) == nil {
		to(params)
	}
}

// Call sends a request and decodes its result, which may be nil. If the context
// ends first, it sends $/cancelRequest. A refusal is a *jsonrpc2.Error.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	id, err := c.conn.Call(ctx, method, params, result)
	_, refused := errors.AsType[*jsonrpc2.Error](err)
	number, sent := id.Number()
	switch {
	case err == nil || refused:
		return err
	case ctx.Err() != nil && sent:
		return errors.Join(ctx.Err(), c.cancelRequest(number))
	case sent:
		return fmt.Errorf("%w: %w", ErrLost, err)
	default:
		return err
	}
}

// ErrWrongState matches, by errors.Is, the refusal of a request that came too late or too early for its task.
var ErrWrongState = jsonrpc2.NewError(wire.CodeWrongState, "the task is in another state")

// ErrLost says that the server went away.
var ErrLost = errors.New("the connection to the server has ended")

// Lost is closed when the connection has ended.
func (c *Client) Lost() <-chan struct{} { return c.conn.Done() }

// Close says goodbye, if the server is still there, and closes the stream.
func (c *Client) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownLimit)
	defer cancel()
	if c.Call(ctx, protocol.MethodShutdown, nil, nil) == nil {
		_ = c.conn.Notify(ctx, protocol.MethodExit, nil) // closing says the same
	}
	c.conn.Close()
}
