package pty

import (
	"bytes"
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/screen"
)

const (
	batchSize = 64 << 10
	// drainLimit is more than the kernel holds for a terminal, so a drain gets
	// all that was written before it, yet ends beside a child that never pauses.
	drainLimit = 256 << 10
	// echoPatience is how long the echo of an answer to a query is looked for.
	echoPatience = time.Second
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

type reader struct {
	reading   sync.Mutex // held from a read until the sink has taken it, which keeps the order
	sink      Sink
	echoes    [][]byte // how answers will come back, if they were typed while echo was on
	echoesEnd time.Time
}

// read feeds the sink until the terminal closes or hangs up.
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

// readBatch gives the sink what can be read now, up to a batch. It returns nil
// if there may be more, and EAGAIN if there is none yet.
func (t *Terminal) readBatch(fd int) (err error) {
	batch := batches.Get().(*[batchSize]byte)
	defer batches.Put(batch)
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
	if filled > 0 && t.sink != nil {
		t.answer(t.sink(t.withoutEchoes(batch[:filled])))
	}
	return err
}

// Redirect gives the current sink all that has been written so far, and later
// output to the next; nil discards it.
func (t *Terminal) Redirect(next Sink) {
	t.reading.Lock()
	defer t.reading.Unlock()
	t.control(func(fd int) {
		for drained := 0; drained < drainLimit && t.readBatch(fd) == nil; {
			drained += batchSize
		}
	})
	t.sink = next
}

// answer types the answers to queries. They come so fast that a script which
// asks first and turns echo off second would find them in its output, so their
// echo is taken out again.
func (t *Terminal) answer(answers []byte) {
	if len(answers) == 0 || t.Type(string(answers), false) != nil {
		return
	}
	if t.modes().Lflag&unix.ECHO == 0 {
		return
	}
	const maxEchoes = 64
	for part := range bytes.SplitSeq(answers, []byte("\x1b")) {
		if len(part) > 0 && len(t.echoes) < maxEchoes {
			t.echoes = append(t.echoes, append([]byte("^["), bytes.ReplaceAll(part, []byte("\a"), []byte("^G"))...))
		}
	}
	t.echoesEnd = time.Now().Add(echoPatience)
}

func (t *Terminal) withoutEchoes(output []byte) []byte {
	if len(t.echoes) > 0 && time.Now().After(t.echoesEnd) {
		t.echoes = nil
	}
	for len(t.echoes) > 0 {
		before, after, found := bytes.Cut(output, t.echoes[0])
		if !found {
			break
		}
		output, t.echoes = append(before, after...), t.echoes[1:] //nolint:gocritic // closes the gap in place
	}
	return output
}
