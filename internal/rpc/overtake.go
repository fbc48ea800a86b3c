package rpc

import (
	"context"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// overtakeAfter is how long an urgent request waits for its turn. Requests that
// are not held up thus keep their order.
const overtakeAfter = 50 * time.Millisecond

// overtake carries out the urgent requests that are held up, until the context ends.
func (c *Conn) overtake(ctx context.Context, handler Handler) {
	for {
		select {
		case <-c.backlog.growing:
		case <-ctx.Done():
			return
		}
		for waiting := c.backlog.all(); len(waiting) > 0; waiting = c.backlog.all() {
			for _, q := range waiting {
				if time.Since(q.at) >= overtakeAfter {
					c.overtakeWith(ctx, q, handler)
				}
			}
			select {
			case <-time.After(overtakeAfter / 2):
			case <-ctx.Done():
				return
			}
		}
	}
}

func (c *Conn) overtakeWith(ctx context.Context, q *queued, handler Handler) {
	request, ok := q.Message.(jsonrpc2.RequestMessage)
	if !ok {
		return
	}
	if request.Method() == protocol.MethodCancelRequest {
		c.cancelRequest(request.Params()) // it stays in line too, as its request may not have begun
		return
	}
	subject, urgent := handler.Urgent(request.Method(), request.Params())
	if urgent && c.backlog.takeAhead(q, subject) {
		c.dispatch(ctx, q.Incoming, handler)
	}
}
