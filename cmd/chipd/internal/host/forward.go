package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"

	"github.com/chipd/chipd/server"
)

// lastWordsLimit is how long the host's last replies are waited for once the
// editor's input has ended.
const lastWordsLimit = 3 * time.Second

// Forward connects an editor to the host of the workspace that it names, or of
// h's by default, and returns the exit status. It fails if the host is lost.
// The caller exits afterwards, which ends a stuck read or write.
func (h Host) Forward(ctx context.Context, in io.Reader, out io.Writer) (status int, err error) {
	type ending struct {
		status int
		err    error
	}
	ended := make(chan ending, 1)
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		status, err := h.forward(ctx, in, out, func() { time.AfterFunc(lastWordsLimit, giveUp) })
		ended <- ending{status, err}
	}()
	select {
	case e := <-ended:
		return e.status, e.err
	case <-ctx.Done():
		return 0, nil
	}
}

func (h Host) forward(ctx context.Context, in io.Reader, out io.Writer, inputEnded func()) (int, error) {
	opening := server.Open(in, out, h.Workspace)
	if opening.Rest == nil {
		return opening.Status, nil
	}
	h.Workspace = opening.Workspace
	link, err := h.Join(ctx)
	if err != nil {
		opening.Refuse(err)
		return 0, err
	}
	defer link.Close()
	go func() {
		// The input of an editor that died may end in an error, as a socket's does.
		if _, err := io.Copy(link.UnixConn, opening.Rest); !errors.Is(err, syscall.EPIPE) {
			_ = link.CloseWrite() // a lost host shows on reading
			inputEnded()
		}
	}()
	status, ok := link.relay(out)
	if !ok {
		return 0, fmt.Errorf("the host of %s has stopped or died, and its tasks with it; start again to see them (log: %s)", h.Workspace, h.logPath())
	}
	return status, nil
}

// relay copies the host's frames, each whole, until its farewell or until the
// editor is gone. It reports false if the host is gone instead.
func (l *Link) relay(out io.Writer) (status int, ok bool) {
	for {
		header, err := l.in.ReadString('\n')
		if err != nil {
			return 0, false
		}
		var length int64
		if _, err := fmt.Sscanf(header, "Content-Length: %d", &length); err != nil {
			_, err := fmt.Sscanf(header, farewell, &status)
			return status, err == nil
		}
		frame := bytes.NewBufferString(header)
		if _, err := io.CopyN(frame, l.in, int64(len("\r\n"))+length); err != nil {
			return 0, false
		}
		if _, err := frame.WriteTo(out); err != nil {
			return 0, true
		}
	}
}
