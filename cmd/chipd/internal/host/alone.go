package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/chipd/chipd/server"
)

// alone returns a link to a server in this process, whose tasks end with the link.
// It sees the stored tasks as a host would.
func (h Host) alone(greeting hello) *Link {
	config := h.ServerConfig(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	config.Shared = true
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	conn := &ownServer{PipeReader: fromServer, requests: toServer}
	conn.serving.Go(func() {
		s := server.New(config)
		status := s.Serve(context.Background(), requests, replies, greeting.client())
		requests.Close()
		s.Close()
		fmt.Fprintf(replies, Farewell, status)
		replies.Close()
	})
	link := newLink(h, conn)
	link.Nearest, link.Alone = greeting.Dir, true
	return link
}

// ownServer is the connection to a server in this process.
type ownServer struct {
	*io.PipeReader
	requests *io.PipeWriter
	serving  sync.WaitGroup
}

func (o *ownServer) Write(p []byte) (int, error) { return o.requests.Write(p) }
func (o *ownServer) CloseWrite() error           { return o.requests.Close() }

// Close returns when the server's tasks are gone.
func (o *ownServer) Close() error {
	defer o.serving.Wait()
	return errors.Join(o.requests.Close(), o.PipeReader.Close())
}
