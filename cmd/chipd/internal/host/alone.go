package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/chipd/chipd/server"
)

// Lone returns a link to a server in this process, which is to its client what "chipd serve"
// is without --shared. Closing the link ends its tasks, and returns when they are gone.
func (h Host) Lone(dir string) *Link {
	return h.inProcess(h.ServerConfig(slog.New(slog.NewTextHandler(os.Stderr, nil))), server.Client{Dir: dir, Env: os.Environ()})
}

// standIn is Lone for a guest that cannot have a host, for that cause. It sees the stored tasks as
// a host would. It adds no warning to the one that the server gives of an unusable state folder.
func (h Host) standIn(greeting hello, cause error) *Link {
	config := h.ServerConfig(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	config.Shared = true
	link := h.inProcess(config, greeting.client())
	link.Warning = h.Apart()
	if errors.Is(cause, errUnavailable) && !errors.Is(cause, errStateFolder) {
		link.Warning = cmp.Or(link.Warning, cause.Error()) + ". Tasks that start here end with this process"
	}
	return link
}

func (h Host) inProcess(config server.Config, client server.Client) *Link {
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	conn := &ownServer{PipeReader: fromServer, requests: toServer}
	conn.serving.Go(func() {
		s := server.New(config)
		status := s.Serve(context.Background(), requests, replies, client)
		requests.Close()
		s.Close()
		fmt.Fprintf(replies, Farewell, status)
		replies.Close()
	})
	link := newLink(h, conn)
	link.Nearest, link.Alone = client.Dir, true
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
