package pty

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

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

// Screen turns a terminal's bytes into the text that a person would have seen.
type Screen = screen.Screen

// NewScreen returns a blank screen.
func NewScreen(cols, rows int) *Screen { return screen.New(cols, rows) }

// Sink takes a terminal's output, one call at a time, and must not keep it.
// What it returns is typed into the terminal, as the answer to queries.
type Sink func(output []byte) (answers []byte)

// batches are shared so that an idle terminal holds none.
var batches = sync.Pool{New: func() any { return new([batchSize]byte) }}

// parcel is a batch of output or, if it has none, a change of sink.
type parcel struct {
	batch *[batchSize]byte
	size  int
	sink  Sink
	done  chan struct{}
}

type reader struct {
	reading sync.Mutex // held from a read until it is queued, which keeps the order
	parcels chan parcel
	drained bool // nothing more is queued; guarded by reading
}

// feed gives the sink what has been read, until stopReading.
func (t *Terminal) feed(sink Sink) {
	for p := range t.parcels {
		if p.batch == nil {
			sink = p.sink
			close(p.done)
			continue
		}
		if sink != nil {
			t.answer(sink(t.withoutEchoes(p.batch[:p.size])))
		}
		batches.Put(p.batch)
	}
}

func (t *Terminal) stopReading() {
	t.reading.Lock()
	defer t.reading.Unlock()
	t.drained = true
	close(t.parcels)
}

// read queues output until the terminal closes or hangs up.
func (t *Terminal) read() {
	conn, err := t.master.SyscallConn()
	if err != nil {
		return
	}
	for err == nil {
		if conn.Read(func(fd uintptr) bool {
			t.reading.Lock()
			defer t.reading.Unlock()
			err = t.readBatch(int(fd))
			return !errors.Is(err, unix.EAGAIN)
		}) != nil {
			return
		}
	}
}

// readBatch queues what can be read now, up to a batch. It returns nil
// if there may be more, and EAGAIN if there is none yet.
func (t *Terminal) readBatch(fd int) (err error) {
	batch := batches.Get().(*[batchSize]byte)
	filled := 0
	for filled < batchSize && err == nil {
		var n int
		switch n, err = unix.Read(fd, batch[filled:]); {
		case errors.Is(err, unix.EINTR):
			err = nil
		case err == nil && n == 0:
			err = unix.EIO // how macOS says it
		case err == nil:
			filled += n
		}
	}
	if filled == 0 || t.drained {
		batches.Put(batch)
	} else {
		t.parcels <- parcel{batch: batch, size: filled}
	}
	return err
}

// Redirect gives the current sink all that has been written so far, and later
// output to the next; nil discards it.
func (t *Terminal) Redirect(next Sink) {
	t.reading.Lock()
	defer t.reading.Unlock()
	t.control(func(fd int) {
		for size := 0; size < drainLimit && t.readBatch(fd) == nil; {
			size += batchSize
		}
	})
	if !t.drained {
		done := make(chan struct{})
		t.parcels <- parcel{sink: next, done: done}
		<-done
	}
}
