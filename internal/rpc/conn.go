// Package rpc is the server's end of a JSON-RPC connection in LSP framing.
//
// The messages, ids and errors are jsonrpc2's, but the loop is not its Conn,
// which ends on a bad message, drops the replies that are due when its input
// ends, and cannot say when a reply has been written.
package rpc

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
)

// Handler applies the effect of a request or notification. Handlers run one at
// a time, in wire order, and must not wait: one that has to returns a *Later.
// An error that is no *jsonrpc2.Error is a fault of ours.
type Handler func(method string, params []byte) (result any, err error)

// Later is the rest of a request, after its effect. All but Result may be nil.
type Later struct {
	// Wait runs beside other requests. Its context ends on $/cancelRequest and
	// with the connection; if it then fails, the reply is "request cancelled".
	Wait func(context.Context) error
	// Cancel is what $/cancelRequest does instead of ending Wait's context.
	Cancel func()
	// Result makes the reply, once the client has room for it.
	Result func() any
	// Done is called once, with true only after the result was written to a
	// client that was not leaving.
	Done func(written bool)
}

// Conn is a connection to one client.
type Conn struct {
	in      *Reader
	outbox  *outbox
	log     *slog.Logger
	leaving atomic.Bool
	waits   sync.WaitGroup
	replies sync.Mutex // held from finding room for a reply until it is posted

	mu      sync.Mutex
	waiting map[*waiter]struct{}
	calls   map[jsonrpc2.ID]func(error)
	lastID  int64
}

type waiter struct {
	id     jsonrpc2.ID
	cancel func() // on $/cancelRequest
	abort  func() // at the end of the connection
}

// NewConn starts writing to out, until Close. news returns the frames that are
// due since its last call; it is called, on one goroutine, before each reply
// and after Ring.
func NewConn(in io.Reader, out io.Writer, news func() [][]byte, log *slog.Logger) *Conn {
	c := &Conn{in: NewReader(in), log: log, waiting: map[*waiter]struct{}{}, calls: map[jsonrpc2.ID]func(error){}}
	c.outbox = newOutbox(out, func() (frames [][]byte) {
		c.survive(func() { frames = news() })
		return frames
	})
	return c
}

// Ring says that there is news. It never blocks.
func (c *Conn) Ring() { ring(c.outbox.bell) }

// Post queues a frame behind the replies so far. done may be nil.
func (c *Conn) Post(frame []byte, done func(written bool)) { c.outbox.post(letter{frame, done}) }

// Call returns the frame of a request to the client, whose answer goes to
// answered, in wire order.
func (c *Conn) Call(method string, params any, answered func(error)) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	id := jsonrpc2.NewNumberID(c.lastID)
	c.calls[id] = answered
	return Frame(jsonrpc2.AppendCall(nil, id, method, Marshal(params)))
}

// Serve handles messages until the input ends, a write fails or the context
// ends. A read that is stuck then lasts until the caller closes the stream.
func (c *Conn) Serve(ctx context.Context, handle Handler) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer c.Leave()
	incoming := make(chan Incoming)
	go c.read(ctx, incoming)
	for ctx.Err() == nil {
		select {
		case in, more := <-incoming:
			if !more {
				return
			}
			c.dispatch(in, handle)
		case <-c.outbox.ended:
			return
		case <-ctx.Done():
		}
	}
}

func (c *Conn) read(ctx context.Context, incoming chan<- Incoming) {
	defer close(incoming)
	for {
		select {
		case <-c.outbox.hasRoom():
		case <-ctx.Done():
			return
		}
		in, err := c.in.Next()
		if err != nil {
			return
		}
		select {
		case incoming <- in:
		case <-ctx.Done():
			return
		}
	}
}

// Leave says that the client is going: what it is told from now on reaches no
// model, so no reply counts as written.
func (c *Conn) Leave() { c.leaving.Store(true) }

// EndWaits answers every waiting request: with its result if that is due, else
// as cancelled.
func (c *Conn) EndWaits() {
	for _, w := range c.waiters() {
		w.abort()
	}
}

// Close ends the waits and writes what the client will still take. Call it
// once, after Serve.
func (c *Conn) Close() {
	c.EndWaits()
	c.waits.Wait()
	c.outbox.close()
}

func (c *Conn) waiters() []*waiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.waiting))
}

func (c *Conn) dispatch(in Incoming, handle Handler) {
	c.outbox.awaitLanding()
	switch m := in.Message.(type) {
	case *jsonrpc2.Call:
		c.request(m.ID(), m, handle)
	case *jsonrpc2.Notification:
		c.request(jsonrpc2.ID{}, m, handle)
	case *jsonrpc2.Response:
		c.mu.Lock()
		answered := c.calls[m.ID()]
		delete(c.calls, m.ID())
		c.mu.Unlock()
		if answered != nil {
			answered(m.Err())
		}
	default:
		c.Post(in.Refusal, nil)
	}
}

func (c *Conn) cancelRequest(params []byte) {
	var named struct{ ID json.RawMessage }
	_ = json.Unmarshal(params, &named) // without an id there is nothing to cancel
	id := parseID(named.ID)
	for _, w := range c.waiters() {
		if id.IsValid() && w.id == id {
			w.cancel()
		}
	}
}
