package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/wire"
)

const (
	// maxWaiting is how many requests of one connection may wait at a time.
	maxWaiting = 4096
	// maxWorkers is how many of them may do their Work at a time.
	maxWorkers = 4
	// lastWorkLimit is how long Work may go on once the connection is ending.
	lastWorkLimit = 400 * time.Millisecond
)

var errCancelled = jsonrpc2.NewError(protocol.CodeRequestCancelled, "the request was cancelled")

// request carries out a call, or with the invalid id a notification.
func (c *Conn) request(ctx context.Context, id jsonrpc2.ID, m jsonrpc2.RequestMessage, handler Handler) {
	var result any
	err := contain(func() (err error) {
		result, err = c.handle(ctx, id, m, handler)
		return err
	})
	later, ok := result.(*Later)
	if !ok || err != nil {
		later = &Later{Result: func() any { return result }}
	}
	if id.IsValid() && (later.Wait != nil || later.Work != nil) {
		c.await(id, later)
	} else {
		c.reply(id, later, err)
	}
}

func (c *Conn) handle(ctx context.Context, id jsonrpc2.ID, m jsonrpc2.RequestMessage, handler Handler) (any, error) {
	if m.Method() == protocol.MethodCancelRequest {
		c.cancelRequest(m.Params())
		return nil, nil
	}
	if id.IsValid() && c.tooManyWaiting() {
		return nil, jsonrpc2.Errorf(wire.CodeLimit, "over a limit: %d requests are waiting; cancel some", maxWaiting)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	unregister := c.register(&waiter{id: id, cancel: cancel, abort: cancel})
	defer unregister()
	return handler.Handle(ctx, m.Method(), m.Params())
}

func (c *Conn) tooManyWaiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) >= maxWaiting
}

func (c *Conn) await(id jsonrpc2.ID, later *Later) {
	connection, abort := context.WithCancel(context.Background())
	request, cancel := context.WithCancel(connection)
	w := &waiter{id: id, cancel: cancel, abort: abort}
	if later.Cancel != nil {
		w.cancel = later.Cancel
	}
	if later.Work != nil {
		w.abort = func() { time.AfterFunc(lastWorkLimit, abort) }
	}
	unregister := c.register(w)
	c.waits.Go(func() {
		defer abort()
		defer cancel()
		release, err := c.run(request, later)
		defer release()
		c.replies.Lock()
		defer c.replies.Unlock()
		if !c.outbox.awaitRoom(connection) {
			err = cmp.Or[error](err, errCancelled) // which spares making a result for a client that leaves without reading
		}
		unregister()
		c.reply(id, later, err)
	})
}

// run returns after the request's Wait or Work. The caller must call release.
func (c *Conn) run(ctx context.Context, later *Later) (release func(), err error) {
	if later.Work == nil {
		return func() {}, contain(func() error { return later.Wait(ctx) })
	}
	select {
	case c.workers <- struct{}{}:
	case <-ctx.Done():
		return func() {}, ctx.Err()
	}
	release = func() { <-c.workers }
	if !c.outbox.awaitRoom(ctx) {
		return release, ctx.Err()
	}
	return release, contain(func() error { return later.Work(ctx) })
}

func (c *Conn) reply(id jsonrpc2.ID, later *Later, err error) {
	var out outgoing
	if err == nil && id.IsValid() {
		err = contain(func() error {
			out.frame = Frame(jsonrpc2.AppendResponse(nil, id, Marshal(later.Result()), nil))
			return nil
		})
	}
	if err != nil {
		out.frame = ErrorFrame(id, c.typed(err))
	}
	counts := err == nil && !c.leaving.Load()
	if later.Done != nil {
		out.done = func(written bool) { c.survive(func() { later.Done(written && counts) }) }
	}
	if id.IsValid() {
		c.outbox.post(out)
	} else {
		out.finish(false)
	}
}

func (c *Conn) typed(err error) *jsonrpc2.Error {
	if typed, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return typed
	}
	if errors.Is(err, context.Canceled) {
		return errCancelled
	}
	c.log.Error("a request failed through a fault in chipd", "cause", err)
	return jsonrpc2.NewError(jsonrpc2.InternalError, "internal error; the server's log has the cause")
}

// survive is contain where nobody is owed an answer.
func (c *Conn) survive(f func()) {
	if err := contain(func() error { f(); return nil }); err != nil {
		c.log.Error("a client may have missed a change through a fault in chipd", "cause", err)
	}
}

// contain turns a panic into an error, so that a fault of ours ends no task.
func contain(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}
