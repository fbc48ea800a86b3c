// Package proxy is "chipd serve --shared": it copies between an editor and the host.
package proxy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/rpc"
)

// lastRepliesLimit is how long the host's last replies are waited for once the
// editor's input has ended.
const lastRepliesLimit = 3 * time.Second

// Serve connects an editor to the host, and returns the exit status. It fails if the
// host is lost. The caller exits afterwards, which ends a stuck read or write.
func Serve(ctx context.Context, h host.Host, guest host.Guest, in io.Reader, out io.Writer) (status int, err error) {
	type ending struct {
		status int
		err    error
	}
	ended := make(chan ending, 1)
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		status, err := serve(ctx, h, guest, in, &editor{out: out}, func() { time.AfterFunc(lastRepliesLimit, giveUp) })
		ended <- ending{status, err}
	}()
	select {
	case e := <-ended:
		return e.status, e.err
	case <-ctx.Done():
		return 0, nil
	}
}

func serve(ctx context.Context, h host.Host, guest host.Guest, in io.Reader, out *editor, inputEnded func()) (int, error) {
	link, err := h.Join(ctx, guest)
	if err != nil {
		refuse(in, out, err)
		return 0, err
	}
	defer link.Close()
	link.OnFreeze(func(cause error) { out.show(protocol.MessageTypeError, cause.Error()) })
	if link.Warning != "" {
		fmt.Fprintln(os.Stderr, "chipd:", link.Warning)
	}
	go func() {
		_, _ = io.Copy(link, in) // a lost host shows on reading
		_ = link.CloseWrite()
		inputEnded()
	}()
	frames := bufio.NewReader(link)
	for first := true; ; first = false {
		body, status, err := readFrame(frames)
		switch {
		case err != nil:
			return 0, fmt.Errorf("the host has stopped or died, and its tasks with it; start again to see them (log: %s)", h.LogPath())
		case body == nil:
			return status, nil
		case out.send(rpc.Frame(body)) != nil:
			return 0, nil
		case first && link.Warning != "":
			out.show(protocol.MessageTypeWarning, "chipd: "+link.Warning)
		}
	}
}

// refuse answers the editor's first request with the error, for it to show.
func refuse(in io.Reader, out *editor, cause error) {
	for messages := rpc.NewReader(in); ; {
		incoming, err := messages.Next()
		if call, ok := incoming.Message.(*jsonrpc2.Call); ok {
			_ = out.send(rpc.ErrorFrame(call.ID(), jsonrpc2.NewError(jsonrpc2.InternalError, cause.Error()))) // the caller reports it too
			return
		}
		if err != nil {
			return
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

func (e *editor) send(frame []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, err := e.out.Write(frame)
	return err
}

func (e *editor) show(kind protocol.MessageType, message string) {
	params := map[string]any{"type": kind, "message": message}
	_ = e.send(rpc.Notification(protocol.MethodWindowShowMessage, params)) // an editor that is gone shows on reading
}
