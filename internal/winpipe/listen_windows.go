package winpipe

import (
	"errors"
	"io"
	"net"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/windows"
)

// listener always has an instance that waits, so that a client can connect
// before Accept is called, as to a socket. go-winio's turns it away as busy.
type listener struct {
	path address

	closing sync.Once
	closed  windows.Handle // an event

	accepting sync.Mutex
	waiting   windows.Handle // zero once closed
}

// Listen fails if the pipe exists. It is one of messages, so that a client can
// close its writing half by sending an empty one.
func Listen(path string) (net.Listener, error) {
	closed, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return nil, err
	}
	first, err := create(path, windows.FILE_FLAG_FIRST_PIPE_INSTANCE, windows.PIPE_TYPE_MESSAGE)
	if err != nil {
		windows.Close(closed)
		return nil, err
	}
	return &listener{path: address(path), closed: closed, waiting: first}, nil
}

func (l *listener) Accept() (net.Conn, error) {
	l.accepting.Lock()
	defer l.accepting.Unlock()
	if l.waiting == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := create(string(l.path), 0, windows.PIPE_TYPE_MESSAGE)
	if err != nil {
		return nil, err
	}
	end, err := Open(l.waiting)
	l.waiting = next
	if err != nil {
		return nil, err
	}
	return &conn{End: end, path: l.path}, nil
}

func (l *listener) awaitClient() error {
	connected, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return err
	}
	defer windows.Close(connected)
	request := &windows.Overlapped{HEvent: connected}
	var pinner runtime.Pinner // the kernel writes to the request later
	pinner.Pin(request)
	defer pinner.Unpin()

	switch err := windows.ConnectNamedPipe(l.waiting, request); {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA): // it has come, and may have gone
		return nil
	case !errors.Is(err, windows.ERROR_IO_PENDING):
		return err
	}
	var unused uint32
	if event, _ := windows.WaitForMultipleObjects([]windows.Handle{connected, l.closed}, false, windows.INFINITE); event == windows.WAIT_OBJECT_0 {
		return windows.GetOverlappedResult(l.waiting, request, &unused, true)
	}
	// Both fail or not by whether a client has come meanwhile.
	_ = windows.CancelIoEx(l.waiting, request)
	_ = windows.GetOverlappedResult(l.waiting, request, &unused, true)
	return net.ErrClosed
}

// Close ends an Accept, and leaves the connections open. Repeating it is harmless.
func (l *listener) Close() (err error) {
	l.closing.Do(func() {
		err = windows.SetEvent(l.closed)
		l.accepting.Lock()
		defer l.accepting.Unlock()
		windows.Close(l.waiting)
		windows.Close(l.closed)
		l.waiting = 0
	})
	return err
}

func (l *listener) Addr() net.Addr { return l.path }

type address string

func (address) Network() string  { return "pipe" }
func (a address) String() string { return string(a) }

type conn struct {
	End
	path  address
	ended bool // the client has closed its writing half; the reader's alone
}

func (c *conn) Read(p []byte) (int, error) {
	if c.ended {
		return 0, io.EOF
	}
	n, err := c.End.Read(p)
	c.ended = errors.Is(err, io.EOF)
	return n, err
}

func (c *conn) LocalAddr() net.Addr  { return c.path }
func (c *conn) RemoteAddr() net.Addr { return c.path }

func (c *conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
