// Package proxy is "chipd serve --shared": it connects an editor to the host
// of its workspace, and to the hosts of the agents that work in its folders.
package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server"
)

// lastRepliesLimit is how long the host's last replies are waited for once the
// editor's input has ended.
const lastRepliesLimit = 3 * time.Second

// Serve connects an editor to the host of the workspace that it names, or of
// h's by default, and returns the exit status. It fails if that host is lost.
// The caller exits afterwards, which ends a stuck read or write.
func Serve(ctx context.Context, h host.Host, in io.Reader, out io.Writer) (status int, err error) {
	type ending struct {
		status int
		err    error
	}
	ended := make(chan ending, 1)
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		status, err := serve(ctx, h, in, &editor{out: out}, func() { time.AfterFunc(lastRepliesLimit, giveUp) })
		ended <- ending{status, err}
	}()
	select {
	case e := <-ended:
		return e.status, e.err
	case <-ctx.Done():
		return 0, nil
	}
}

func serve(ctx context.Context, h host.Host, in io.Reader, out *editor, inputEnded func()) (int, error) {
	opening := server.Open(in, out, h.Workspace)
	if opening.Rest == nil {
		return opening.Status, nil
	}
	h.Workspace = opening.Workspace
	home, err := h.Join(ctx)
	if err != nil {
		opening.Refuse(err)
		return 0, err
	}
	defer home.Close()
	home.OnFreeze(func(cause error) { out.warn(cause.Error()) })

	r := newRouter(home, out)
	go func() {
		r.readEditor(opening.Rest)
		_ = home.CloseWrite() // a lost host shows on reading
		inputEnded()
	}()
	frames := bufio.NewReader(home)
	for {
		body, status, err := readFrame(frames)
		switch {
		case err != nil:
			return 0, fmt.Errorf("the host of %s has stopped or died, and its tasks with it; start again to see them (log: %s)", h.Workspace, home.Host.LogPath())
		case body == nil:
			return status, nil
		case r.fromHome(ctx, body) != nil:
			return 0, nil
		}
	}
}

// readFrame returns a host's next message or, after its last, the exit status in its farewell.
func readFrame(in *bufio.Reader) (body []byte, status int, err error) {
	header, err := in.ReadString('\n')
	if err != nil {
		return nil, 0, err
	}
	var length int
	if _, err := fmt.Sscanf(header, "Content-Length: %d", &length); err != nil {
		_, err := fmt.Sscanf(header, host.Farewell, &status)
		return nil, status, err
	}
	body = make([]byte, len("\r\n")+length)
	_, err = io.ReadFull(in, body)
	return body[len("\r\n"):], 0, err
}

// editor is the editor's input. It keeps the frames of several writers apart.
type editor struct {
	mu  sync.Mutex
	out io.Writer
}

func (e *editor) Write(frame []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.out.Write(frame)
}

func (e *editor) send(body []byte) error {
	_, err := e.Write(rpc.Frame(body))
	return err
}

// post sends a frame for which nobody waits; an editor that is gone shows on reading.
func (e *editor) post(frame []byte) { _, _ = e.Write(frame) }

func (e *editor) warn(message string) {
	e.post(rpc.Notification(protocol.MethodWindowShowMessage, map[string]any{"type": protocol.MessageTypeWarning, "message": message}))
}
