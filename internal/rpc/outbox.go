package rpc

import (
	"context"
	"io"
	"sync"
	"time"
)

// MaxUnread is how many bytes may wait for a client before no more of its
// requests are read.
const MaxUnread = 32 << 20

const (
	// newsInterval is the least time between two rounds of news that no reply asks for.
	newsInterval = 15 * time.Millisecond
	// stallLimit is how long a closing connection waits for the client to take a frame.
	stallLimit = time.Second
	// hookPatience is how long a request waits for the effect of a reply that is being written.
	hookPatience = 100 * time.Millisecond
)

// outgoing is a frame on its way to the client.
type outgoing struct {
	frame []byte
	done  func(written bool) // may be nil
}

// outbox writes to the client on one goroutine, so that nothing else ever
// waits for it. Frames queue; news is fetched just before it is written, so
// it merges and precedes the replies of the requests that caused it.
type outbox struct {
	out     io.Writer
	news    func() [][]byte
	newsDue chan struct{}
	posted  chan struct{} // the queue has grown
	wrote   chan struct{} // a write has returned
	ended   chan struct{} // closed when the writer has stopped

	mu      sync.Mutex
	queue   []outgoing // the first stays while it is written
	unread  int
	room    chan struct{} // closed while unread is within MaxUnread
	hooked  chan struct{} // closes after the hook of the frame being written
	closing bool
	dead    bool
}

func newOutbox(out io.Writer, news func() [][]byte) *outbox {
	o := &outbox{
		out: out, news: news, ended: make(chan struct{}), room: make(chan struct{}),
		newsDue: make(chan struct{}, 1), posted: make(chan struct{}, 1), wrote: make(chan struct{}, 1),
	}
	close(o.room)
	go o.run()
	return o
}

// notify wakes whoever waits on a channel of capacity one, and never blocks.
func notify(waiter chan struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// post never blocks. The frame's done is called exactly once.
func (o *outbox) post(m outgoing) {
	o.mu.Lock()
	dead := o.dead
	if !dead {
		o.queue = append(o.queue, m)
		o.account(len(m.frame))
	}
	o.mu.Unlock()
	if dead {
		m.finish(false)
	}
	notify(o.posted)
}

func (m outgoing) finish(written bool) {
	if m.done != nil {
		m.done(written)
	}
}

// account needs o.mu.
func (o *outbox) account(bytes int) {
	wasFull := o.unread > MaxUnread
	o.unread += bytes
	switch full := o.unread > MaxUnread; {
	case full && !wasFull:
		o.room = make(chan struct{})
	case wasFull && !full:
		close(o.room)
	}
}

// awaitRoom blocks while the client is too far behind, and reports false if the
// context ends before it has caught up.
func (o *outbox) awaitRoom(ctx context.Context) bool {
	o.mu.Lock()
	room, full := o.room, o.unread > MaxUnread
	o.mu.Unlock()
	if !full {
		return true
	}
	select {
	case <-room:
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitWrittenHook lets a request see the effect of a reply that its client may
// have read a moment ago. It waits once for a client that is not reading.
func (o *outbox) awaitWrittenHook() {
	o.mu.Lock()
	hooked := o.hooked
	o.hooked = nil
	o.mu.Unlock()
	if hooked != nil {
		select {
		case <-hooked:
		case <-time.After(hookPatience):
		}
	}
}

func (o *outbox) run() {
	defer close(o.ended)
	defer o.abandon()
	for {
		next, waiting, closing := o.peek()
		news := o.news()
		for _, frame := range news {
			if !o.write(frame) {
				return
			}
		}
		switch {
		case waiting:
			if !o.send(next) {
				return
			}
		case closing:
			return
		case len(news) > 0:
			select {
			case <-o.posted:
			case <-time.After(newsInterval):
			}
		default:
			select {
			case <-o.posted:
			case <-o.newsDue:
			}
		}
	}
}

func (o *outbox) peek() (next outgoing, waiting, closing bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		return outgoing{}, false, o.closing
	}
	return o.queue[0], true, o.closing
}

func (o *outbox) write(frame []byte) bool {
	_, err := o.out.Write(frame)
	notify(o.wrote)
	return err == nil
}

func (o *outbox) send(m outgoing) bool {
	if m.done != nil {
		hooked := make(chan struct{})
		defer close(hooked)
		o.mu.Lock()
		o.hooked = hooked
		o.mu.Unlock()
	}
	if !o.write(m.frame) {
		return false
	}
	o.mu.Lock()
	dead := o.dead
	if !dead {
		o.queue[0] = outgoing{}
		o.queue = o.queue[1:]
		o.account(-len(m.frame))
	}
	o.mu.Unlock()
	if !dead {
		m.finish(true)
	}
	return !dead
}

// abandon gives up every frame, now and to come.
func (o *outbox) abandon() {
	o.mu.Lock()
	queue := o.queue
	o.queue, o.dead = nil, true
	o.account(-o.unread)
	o.mu.Unlock()
	for _, m := range queue {
		m.finish(false)
	}
}

// close writes what is left for as long as the client takes it. A write that is
// stuck then lasts until the caller closes the stream.
func (o *outbox) close() {
	o.mu.Lock()
	o.closing = true
	o.mu.Unlock()
	notify(o.posted)
	for {
		select {
		case <-o.wrote:
		case <-o.ended:
			return
		case <-time.After(stallLimit):
			o.abandon()
			return
		}
	}
}
