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

// Handler carries out one client's requests and notifications.
type Handler interface {
	// Handle applies the effect of one. Calls come one at a time, in wire order.
	// One may block for what its effect needs, until its context ends; for anything
	// else it returns a *Later. An error that is no *jsonrpc2.Error is a fault of ours.
	Handle(ctx context.Context, method string, params []byte) (result any, err error)
	// Urgent reports whether a request that is held up may be handled now, beside
	// the one that blocks. It still follows every waiting one that mentions its subject.
	Urgent(method string, params []byte) (subject string, urgent bool)
}

// Later is the rest of a request, after its effect. All but Result may be nil.
type Later struct {
	// Wait runs beside other requests. Its context ends on $/cancelRequest and
	// with the connection; if it then fails, the reply is "request cancelled".
	Wait func(context.Context) error
	// Work stands in place of Wait, for what takes processor time and memory. Only
	// a few run at once, and only while the client has room for their replies.
	Work func(context.Context) error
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
	backlog *backlog
	outbox  *outbox
	log     *slog.Logger
	leaving atomic.Bool
	waits   sync.WaitGroup
	workers chan struct{} // holds a token from the start of a Work until its reply is posted
	replies sync.Mutex    // held from finding room for a reply until it is posted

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
// and after NoteNews.
func NewConn(in io.Reader, out io.Writer, news func() [][]byte, log *slog.Logger) *Conn {
	c := &Conn{
		in: NewReader(in), backlog: newBacklog(), log: log, workers: make(chan struct{}, maxWorkers),
		waiting: map[*waiter]struct{}{}, calls: map[jsonrpc2.ID]func(error){},
	}
	c.outbox = newOutbox(out, func() (frames [][]byte) {
		c.survive(func() { frames = news() })
		return frames
	})
	return c
}

// NoteNews says that there is news. It never blocks.
func (c *Conn) NoteNews() { notify(c.outbox.newsDue) }

// Post queues a frame behind the replies so far. done may be nil.
func (c *Conn) Post(frame []byte, done func(written bool)) { c.outbox.post(outgoing{frame, done}) }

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
func (c *Conn) Serve(ctx context.Context, handler Handler) {
	ctx, stop := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop()
	defer c.Leave()
	go c.read(ctx)
	helpers.Go(func() { c.overtake(ctx, handler) })
	helpers.Go(func() {
		defer stop()
		select {
		case <-c.outbox.ended:
		case <-ctx.Done():
		}
	})
	for c.outbox.awaitRoom(ctx) {
		in, more := c.backlog.pop(ctx)
		if !more {
			return
		}
		c.outbox.awaitWrittenHook()
		c.dispatch(ctx, in, handler)
	}
}

func (c *Conn) read(ctx context.Context) {
	defer c.backlog.end()
	for {
		in, err := c.in.Next()
		if err != nil || !c.backlog.push(ctx, in) {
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

// register makes a request one that can be cancelled, until the returned function is called.
func (c *Conn) register(w *waiter) (unregister func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[w] = struct{}{}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, w)
	}
}

func (c *Conn) waiters() []*waiter {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.waiting))
}

func (c *Conn) dispatch(ctx context.Context, in Incoming, handler Handler) {
	switch m := in.Message.(type) {
	case *jsonrpc2.Call:
		c.request(ctx, m.ID(), m, handler)
	case *jsonrpc2.Notification:
		c.request(ctx, jsonrpc2.ID{}, m, handler)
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
