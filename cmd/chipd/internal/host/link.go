package host

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// silenceLimit is how long a link is silent before its host is probed.
	silenceLimit = 2 * time.Second
	// probePeriod is how long after a client's last message that goes on.
	probePeriod = time.Minute
)

// stream is a connection whose writing half can be closed by itself.
type stream interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// socket is a stream to another process.
type socket interface {
	stream
	SetDeadline(time.Time) error
}

// Link is a connection to a server, over which the protocol is spoken. One
// goroutine may read it while others write whole messages.
type Link struct {
	Host    Host   // the one that answered
	Nearest string // for a guest that visits or keeps; see server.Server.Nearest
	Alone   bool   // the server is no host, but in this process
	Warning string // why it does not show all tasks, if a person should know

	conn    stream
	in      *bufio.Reader
	closing sync.Once
	closed  chan struct{}

	lastRead, lastWrite atomic.Int64 // Unix milliseconds
	failure             atomic.Pointer[error]
}

func newLink(h Host, conn stream) *Link {
	return &Link{Host: h, conn: conn, in: bufio.NewReader(conn), closed: make(chan struct{})}
}

func (l *Link) Read(p []byte) (int, error) {
	n, err := l.in.Read(p)
	l.lastRead.Store(time.Now().UnixMilli())
	return n, l.explain(err)
}

func (l *Link) Write(p []byte) (int, error) {
	l.lastWrite.Store(time.Now().UnixMilli())
	n, err := l.conn.Write(p)
	return n, l.explain(err)
}

func (l *Link) explain(err error) error {
	if failure := l.failure.Load(); err != nil && failure != nil {
		return *failure
	}
	return err
}

// CloseWrite ends the host's input; its last replies can still be read.
func (l *Link) CloseWrite() error { return l.conn.CloseWrite() }

// Close ends any read or write. Repeating it is harmless.
func (l *Link) Close() (err error) {
	l.closing.Do(func() {
		close(l.closed)
		err = l.conn.Close()
	})
	return err
}

// fail closes the link, and makes the cause the error of its reads and writes.
func (l *Link) fail(cause error) {
	l.failure.Store(&cause)
	l.Close()
}

// ForProgram prepares the link for a client without a window: a warning goes to
// stderr, and the link fails if the host freezes.
func (l *Link) ForProgram() *Link {
	if l.Warning != "" {
		fmt.Fprintln(os.Stderr, "chipd:", l.Warning)
	}
	l.OnFreeze(l.fail)
	return l
}

// OnFreeze calls report, from a goroutine that ends with the link, each time
// that the host stops answering while this client may be waiting for it.
func (l *Link) OnFreeze(report func(error)) {
	go func() {
		reported := false
		for {
			select {
			case <-time.After(silenceLimit):
			case <-l.closed:
				return
			}
			silent := time.Since(time.UnixMilli(l.lastRead.Load())) >= silenceLimit
			inUse := time.Since(time.UnixMilli(l.lastWrite.Load())) < probePeriod
			frozen := silent && inUse && !l.Alone && l.Host.frozen()
			if frozen && !reported {
				report(l.Host.errFrozen())
			}
			reported = frozen
		}
	}()
}

// frozen probes with a connection that says nothing, on which a host hangs up.
func (h Host) frozen() bool {
	conn, err := h.dial()
	if err != nil {
		return false
	}
	defer conn.Close()
	if errors.Join(conn.SetDeadline(time.Now().Add(answerLimit)), conn.CloseWrite()) != nil {
		return false
	}
	_, err = io.Copy(io.Discard, conn)
	return errors.Is(err, os.ErrDeadlineExceeded)
}
