package pty

import (
	"errors"
	"sync"

	"github.com/chipd/chipd/pty/internal/screen"
)

const (
	batchSize = 64 << 10
	// drainLimit is more than the kernel holds for a terminal, so a drain gets
	// all that was written before it, yet ends beside a child that never pauses.
	drainLimit = 256 << 10
	// batchesAhead is how far reading may run ahead of the sink. The kernel holds
	// only a few KiB, so without that the command would stand still while its
	// output is parsed.
	batchesAhead = 4
)

var errNoOutput = errors.New("no output yet")

// Screen turns a terminal's bytes into the text that a person would have seen.
type Screen = screen.Screen

// NewScreen returns a blank screen.
func NewScreen(cols, rows int) *Screen { return screen.New(cols, rows) }

// Sink takes a terminal's output, one call at a time, and must not keep it.
// What it returns is typed into the terminal, as the answer to queries.
type Sink func(output []byte) (answers []byte)

// Redirect gives the current sink all that has been written so far, and later
// output to the next; nil discards it. It blocks until the current sink has
// returned, so a sink must not call it.
func (t *Terminal) Redirect(next Sink) { t.reader.redirect(next) }

// batches are shared so that an idle terminal holds none.
var batches = sync.Pool{New: func() any { return new([batchSize]byte) }}

// queued is a batch of output or, if it has none, a change of sink.
type queued struct {
	batch *[batchSize]byte
	size  int

	sink    Sink
	changed chan struct{} // closed once the earlier sink has had all its output
}

// reader moves a device's output to a sink, with one goroutine that reads and one that feeds.
type reader struct {
	device  device
	queue   chan queued
	workers sync.WaitGroup

	mu      sync.Mutex // held from a read until it is queued, which keeps the order
	stopped bool       // the queue is closed
}

func startReader(device device, sink Sink, keyboard *keyboard) *reader {
	r := &reader{device: device, queue: make(chan queued, batchesAhead)}
	r.workers.Go(r.read)
	r.workers.Go(func() { r.feed(sink, &answerer{keyboard: keyboard}) })
	return r
}

// read queues output until the device closes or hangs up.
func (r *reader) read() {
	readLocked := func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.readBatch()
	}
	for {
		if r.device.whenReadable(readLocked) != nil {
			return
		}
	}
}

// readBatch queues what can be read now, with the errors of readNow. It needs r.mu.
func (r *reader) readBatch() error {
	batch := batches.Get().(*[batchSize]byte)
	size, err := r.device.readNow(batch[:])
	if size == 0 || r.stopped {
		batches.Put(batch)
	} else {
		r.queue <- queued{batch: batch, size: size}
	}
	return err
}

// feed gives the sink what has been read, until close.
func (r *reader) feed(sink Sink, answerer *answerer) {
	for next := range r.queue {
		if next.batch == nil {
			sink = next.sink
			close(next.changed)
			continue
		}
		if sink != nil {
			answerer.answer(sink(answerer.withoutEchoes(next.batch[:next.size])))
		}
		batches.Put(next.batch)
	}
}

func (r *reader) redirect(next Sink) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	for range drainLimit / batchSize {
		if r.readBatch() != nil {
			break
		}
	}
	changed := make(chan struct{})
	r.queue <- queued{sink: next, changed: changed}
	<-changed
}

// close closes the device, and returns when both goroutines have ended.
func (r *reader) close() {
	r.mu.Lock()
	r.stopped = true
	close(r.queue)
	r.mu.Unlock()
	r.device.close()
	r.workers.Wait()
}
