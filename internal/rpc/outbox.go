package rpc

import (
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

type letter struct {
	frame []byte
	done  func(written bool) // may be nil
}

// outbox writes to the client on one goroutine, so that nothing else ever
// waits for it. Letters queue; news is fetched just before it is written, so
// it merges and precedes the replies of the requests that caused it.
type outbox struct {
	out    io.Writer
	news   func() [][]byte
	bell   chan struct{} // there are letters or news
	posted chan struct{} // there are letters
	wrote  chan struct{} // a write has returned
	ended  chan struct{} // closed when the writer has stopped

	mu      sync.Mutex
	queue   []letter // the first stays while it is written
	unread  int
	room    chan struct{} // closed while unread is within MaxUnread
	landing chan struct{} // closes after the hook of the letter being written
	closing bool
	dead    bool
}

func newOutbox(out io.Writer, news func() [][]byte) *outbox {
	o := &outbox{
		out: out, news: news, ended: make(chan struct{}), room: make(chan struct{}),
		bell: make(chan struct{}, 1), posted: make(chan struct{}, 1), wrote: make(chan struct{}, 1),
	}
	close(o.room)
	go o.run()
	return o
}

func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

// post never blocks. The letter's done is called exactly once.
func (o *outbox) post(l letter) {
	o.mu.Lock()
	dead := o.dead
	if !dead {
		o.queue = append(o.queue, l)
		o.account(len(l.frame))
	}
	o.mu.Unlock()
	if dead {
		l.finish(false)
	}
	ring(o.posted)
}

func (l letter) finish(written bool) {
	if l.done != nil {
		l.done(written)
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

// hasRoom returns a channel that is closed while the client is not too far behind.
func (o *outbox) hasRoom() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.room
}

// awaitLanding lets a request see the effect of a reply that its client may
// have read a moment ago. It waits once for a client that is not reading.
func (o *outbox) awaitLanding() {
	o.mu.Lock()
	landing := o.landing
	o.landing = nil
	o.mu.Unlock()
	if landing != nil {
		select {
		case <-landing:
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
			if !o.deliver(next) {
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
			case <-o.bell:
			}
		}
	}
}

func (o *outbox) peek() (next letter, waiting, closing bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) == 0 {
		return letter{}, false, o.closing
	}
	return o.queue[0], true, o.closing
}

func (o *outbox) write(frame []byte) bool {
	_, err := o.out.Write(frame)
	ring(o.wrote)
	return err == nil
}

func (o *outbox) deliver(l letter) bool {
	if l.done != nil {
		landing := make(chan struct{})
		defer close(landing)
		o.mu.Lock()
		o.landing = landing
		o.mu.Unlock()
	}
	if !o.write(l.frame) {
		return false
	}
	o.mu.Lock()
	dead := o.dead
	if !dead {
		o.queue[0] = letter{}
		o.queue = o.queue[1:]
		o.account(-len(l.frame))
	}
	o.mu.Unlock()
	if !dead {
		l.finish(true)
	}
	return !dead
}

// abandon gives up every letter, now and to come.
func (o *outbox) abandon() {
	o.mu.Lock()
	queue := o.queue
	o.queue, o.dead = nil, true
	o.account(-o.unread)
	o.mu.Unlock()
	for _, l := range queue {
		l.finish(false)
	}
}

// close writes what is left for as long as the client takes it. A write that is
// stuck then lasts until the caller closes the stream.
func (o *outbox) close() {
	o.mu.Lock()
	o.closing = true
	o.mu.Unlock()
	ring(o.posted)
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
