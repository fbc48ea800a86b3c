package pty

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/chipd/chipd/pty/internal/screen"
)

const (
	readSize = 64 << 10
	// turnSize is how much is read before other goroutines get a turn.
	turnSize = 128 << 10
	// drainLimit is more than the kernel holds for a terminal, so a drain gets
	// all that was written before it, yet ends beside a child that never pauses.
	drainLimit = 256 << 10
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
func (t *Terminal) Redirect(next Sink) {
	if t.piped != nil {
		t.piped.catchUp()
	}
	t.reader.redirect(next)
}

// readBuffers are shared so that an idle terminal holds none.
var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// inTurn counts the readers that are reading now.
var inTurn atomic.Int32

// reader moves a device's output to a sink.
//
// The sink runs between reads, on the goroutine that reads. Linux hands over
// 4 KiB at a time and fetches the next meanwhile, so a reader that ran ahead
// would only sleep in each read, and the wake-ups cost more than the sink does.
type reader struct {
	device     device
	beforeSink func() // may be nil
	worker     sync.WaitGroup

	mu       *sync.Mutex // held from a read until the sink has taken it, which keeps the order
	sink     Sink        // nil discards
	answerer answerer
}

func newReader(device device, sink Sink, keyboard *keyboard, beforeSink func()) *reader {
	return &reader{device: device, beforeSink: beforeSink, mu: new(sync.Mutex), sink: sink, answerer: answerer{keyboard: keyboard}}
}

func startReader(device device, sink Sink, keyboard *keyboard, beforeSink func()) *reader {
	r := newReader(device, sink, keyboard, beforeSink)
	r.worker.Go(r.read)
	return r
}

// read gives output to the sink until the device closes or hangs up.
func (r *reader) read() {
	readTurn := func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		inTurn.Add(1)
		defer inTurn.Add(-1)
		return r.readUpTo(turnSize)
	}
	for r.device.whenReadable(readTurn) == nil {
		// A flood never waits, so floods on all threads would keep requests out.
		// With a thread to spare, yielding would only wake that one for nothing.
		if int(inTurn.Load())+1 >= runtime.GOMAXPROCS(0) {
			runtime.Gosched()
		}
	}
}

// readUpTo gives the sink what can be read now, until that has reached limit
// bytes. It has the errors of readNow, and needs r.mu.
func (r *reader) readUpTo(limit int) error {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	for limit > 0 {
		n, err := r.device.readNow(buffer[:])
		if err != nil {
			return err
		}
		if r.beforeSink != nil {
			r.beforeSink()
		}
		if r.sink != nil {
			r.answerer.answer(r.sink(r.answerer.withoutEchoes(buffer[:n])))
		}
		limit -= n
	}
	return nil
}

// drain gives the sink all that has been written so far. It needs r.mu.
func (r *reader) drain() {
	_ = r.readUpTo(drainLimit) // an error says only that nothing is left
}

func (r *reader) catchUp() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drain()
}

func (r *reader) redirect(next Sink) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drain()
	r.sink = next
}

// close closes the device, and returns when the goroutine has ended.
func (r *reader) close() {
	r.device.close()
	r.worker.Wait()
}
