package host

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

const (
	// silenceLimit is how long a link is silent before its host is probed.
	silenceLimit = 2 * time.Second
	// probePeriod is how long after a client's last message that goes on.
	probePeriod = time.Minute
)

// stream is a connection whose writing half can be closed by itself.
type stream interface {
	net.Conn
	CloseWrite() error
}

// Link is a connection to a host, over which the protocol is spoken. One
// goroutine may read it while others write whole messages.
type Link struct {
	Host Host // the one that answered

	conn    stream
	in      *bufio.Reader
	welcome welcome
	closing sync.Once
	closed  chan struct{}

	lastRead, lastWrite atomic.Int64 // Unix milliseconds
	failure             atomic.Pointer[error]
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

// Fail closes the link, and makes the cause the error of its reads and writes.
func (l *Link) Fail(cause error) {
	l.failure.Store(&cause)
	l.Close()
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
			frozen := silent && inUse && l.Host.frozen()
			if frozen && !reported {
				report(l.Host.errFrozen())
			}
			reported = frozen
		}
	}()
}

// frozen probes with a connection that says nothing, on which a host of any version hangs up.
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

// Require fails, and says what to restart, if the host lacks any of these that are among wire.Features.
func (l *Link) Require(features ...string) error {
	lacking := slices.DeleteFunc(slices.Clone(wire.Features), func(feature string) bool {
		return !slices.Contains(features, feature) || slices.Contains(l.welcome.Features, feature)
	})
	if len(lacking) == 0 {
		return nil
	}
	return l.errOtherVersion("lacks " + strings.Join(lacking, ", "))
}

func (l *Link) errOtherVersion(problem string) error {
	return fmt.Errorf("the host of %s is chipd %s, which %s, and this is chipd %s; restart the editors and agents there after \"chipd stop\", which ends their tasks",
		l.Host.Workspace, l.welcome.Version, problem, l.Host.Version)
}
