package rpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/wire"
)

// maxWaiting is how many requests of one connection may wait at a time.
const maxWaiting = 4096

var errCancelled = jsonrpc2.NewError(protocol.CodeRequestCancelled, "the request was cancelled")

// request carries out a call, or with the invalid id a notification.
func (c *Conn) request(id jsonrpc2.ID, m jsonrpc2.RequestMessage, handle Handler) {
	var result any
	err := contain(func() (err error) {
		switch {
		case m.Method() == protocol.MethodCancelRequest:
			c.cancelRequest(m.Params())
		case c.tooManyWaiting() && id.IsValid():
			err = jsonrpc2.Errorf(wire.CodeLimit, "over a limit: %d requests are waiting; cancel some", maxWaiting)
		default:
			result, err = handle(m.Method(), m.Params())
		}
		return err
	})
	later, ok := result.(*Later)
	if !ok || err != nil {
		later = &Later{Result: func() any { return result }}
	}
	if later.Wait == nil || !id.IsValid() {
		c.reply(id, later, err)
	} else {
		c.await(id, later)
	}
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
	c.mu.Lock()
	c.waiting[w] = struct{}{}
	c.mu.Unlock()
	c.waits.Go(func() {
		defer abort()
		defer cancel()
		err := contain(func() error { return later.Wait(request) })
		c.replies.Lock()
		defer c.replies.Unlock()
		select {
		case <-c.outbox.hasRoom():
		case <-connection.Done():
			err = cmp.Or(err, c.errIfFull())
		}
		c.mu.Lock()
		delete(c.waiting, w)
		c.mu.Unlock()
		c.reply(id, later, err)
	})
}

// errIfFull spares making a result for a client that is leaving without reading.
func (c *Conn) errIfFull() error {
	select {
	case <-c.outbox.hasRoom():
		return nil
	default:
		return errCancelled
	}
}

func (c *Conn) reply(id jsonrpc2.ID, later *Later, err error) {
	var l letter
	if err == nil && id.IsValid() {
		err = contain(func() error {
			l.frame = Frame(jsonrpc2.AppendResponse(nil, id, Marshal(later.Result()), nil))
			return nil
		})
	}
	if err != nil {
		l.frame = ErrorFrame(id, c.typed(err))
	}
	if counts := err == nil && !c.leaving.Load(); later.Done != nil {
		l.done = func(written bool) { c.survive(func() { later.Done(written && counts) }) }
	}
	if id.IsValid() {
		c.outbox.post(l)
	} else {
		l.finish(false)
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
