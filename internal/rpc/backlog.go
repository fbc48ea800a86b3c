package rpc

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
)

// The backlog's limits. Past either, no more is read from the client.
const (
	maxBacklog      = 4096
	maxBacklogBytes = MaxFrame
)

// backlog holds the messages that have been read and wait for their turn. One
// goroutine pushes, and one pops.
type backlog struct {
	pushed  chan struct{} // for pop
	popped  chan struct{} // for push
	growing chan struct{} // for whoever looks for messages that may overtake

	mu       sync.Mutex
	messages []*queued
	bytes    int
	ended    bool
}

type queued struct {
	Incoming
	at time.Time
}

func (q *queued) params() []byte {
	if request, ok := q.Message.(jsonrpc2.RequestMessage); ok {
		return request.Params()
	}
	return nil
}

func newBacklog() *backlog {
	return &backlog{pushed: make(chan struct{}, 1), popped: make(chan struct{}, 1), growing: make(chan struct{}, 1)}
}

// push adds a message, and then blocks until there is room for another. It
// reports false if the context ends first.
func (b *backlog) push(ctx context.Context, in Incoming) bool {
	q := &queued{in, time.Now()}
	b.mu.Lock()
	b.messages = append(b.messages, q)
	b.bytes += len(q.params())
	b.mu.Unlock()
	notify(b.pushed)
	notify(b.growing)
	for b.full() && ctx.Err() == nil {
		select {
		case <-b.popped:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

func (b *backlog) full() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.messages) >= maxBacklog || b.bytes >= maxBacklogBytes
}

// end says that nothing more will be pushed.
func (b *backlog) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ended = true
	notify(b.pushed)
}

// pop blocks for the oldest message. It reports false after the last, or once
// the context has ended.
func (b *backlog) pop(ctx context.Context) (Incoming, bool) {
	for ctx.Err() == nil {
		q, ended := b.takeFirst()
		if q != nil {
			return q.Incoming, true
		}
		if ended {
			break
		}
		select {
		case <-b.pushed:
		case <-ctx.Done():
		}
	}
	return Incoming{}, false
}

func (b *backlog) takeFirst() (first *queued, ended bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.messages) == 0 {
		return nil, b.ended
	}
	return b.remove(0), false
}

// takeAhead takes a message out of turn, unless it is gone or one before it
// mentions the subject.
func (b *backlog) takeAhead(q *queued, subject string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.Index(b.messages, q)
	quoted := Marshal(subject)
	if at < 0 || slices.ContainsFunc(b.messages[:at], func(earlier *queued) bool { return bytes.Contains(earlier.params(), quoted) }) {
		return false
	}
	b.remove(at)
	return true
}

// remove needs b.mu.
func (b *backlog) remove(at int) *queued {
	q := b.messages[at]
	b.messages = slices.Delete(b.messages, at, at+1)
	b.bytes -= len(q.params())
	notify(b.popped)
	return q
}

func (b *backlog) all() []*queued {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages)
}
