package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server"
)

// DefaultLinger is how long a workspace's tasks outlive its last client, if no client asks for another time.
const DefaultLinger = time.Minute

const (
	// firstClientLimit is the least time that a new host waits for the client that started it.
	firstClientLimit = 10 * time.Second
	helloLimit       = 10 * time.Second
	farewellLimit    = time.Second
)

// hosting is a running host.
type hosting struct {
	Host
	server      *server.Server
	log         *slog.Logger
	clients     *clients
	connections sync.WaitGroup // the goroutines that accept and serve them
	done        chan struct{}  // closed when the tasks are gone
}

// Serve is the host's life, at the address that it inherited. It returns when
// the context ends, it is told to stop, or its last workspace has closed.
func (h Host) Serve(ctx context.Context) error {
	address, err := h.inheritAddress()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	log := slog.New(slog.NewTextHandler(&boundedLog{path: h.LogPath()}, nil))
	s := &hosting{Host: h, log: log, clients: &clients{stop: stop}, done: make(chan struct{})}
	config := h.ServerConfig(log)
	config.Shared, config.Linger, config.Vacated = true, DefaultLinger, s.clients.stopIfVacant
	s.server = server.New(config)
	s.clients.server = s.server
	defer time.AfterFunc(firstClientLimit, s.clients.stopIfVacant).Stop()
	log.Info("the host has started", "version", h.Version, "pid", os.Getpid())

	s.listen(ctx, address)

	address.stopListening()
	s.clients.awaitLast()
	s.server.Close()
	log.Info("the host has stopped")
	address.release()
	close(s.done)
	s.connections.Wait()
	return nil
}

// ServerConfig is that of any server on the state folder, shared or not.
func (h Host) ServerConfig(log *slog.Logger) server.Config {
	return server.Config{Version: h.Version, StateDir: h.StateDir, Private: socketFolders(), Log: log}
}

// listen takes clients, and keeps the address in repair, until the context ends.
func (s *hosting) listen(ctx context.Context, address *address) {
	address.restore()
	accept := func(listener net.Listener) { s.connections.Go(func() { s.accept(ctx, listener) }) }
	accept(address.listener)
	ticks := time.Tick(restoreInterval)
	for {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if address.restore() {
			s.log.Info("the socket was removed, and is made again")
			accept(address.listener)
		}
	}
}

func (s *hosting) accept(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			s.connections.Go(func() { s.answer(ctx, conn) })
		case errors.Is(err, net.ErrClosed):
			return
		default:
			s.log.Warn("cannot accept a client", "cause", err)
			time.Sleep(time.Second) // such as out of descriptors, which may pass
		}
	}
}

// answer serves one connection to its end. A host that is closing hangs up
// without a word, and the client starts the next one.
func (s *hosting) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	if err := checkClient(conn); err != nil {
		s.log.Warn("refused a client", "cause", err)
		return
	}
	in := bufio.NewReader(conn)
	greeting, ok := readHello(ctx, conn, in)
	if !ok {
		return
	}
	reply := welcome{Version: s.Version, Refused: greeting.Protocol != wire.ProtocolVersion && !greeting.Stop}
	if greeting.Stop {
		s.clients.stop()
		_ = writeLine(conn, reply) // it stops either way
		<-s.done
		return
	}
	if greeting.Version != s.Version {
		s.clients.makeWay()
	}
	if ctx.Err() != nil || !s.clients.admit() {
		return
	}
	defer s.clients.release()
	client := greeting.client()
	if greeting.Visiting || greeting.Keep {
		reply.Nearest = []byte(s.server.Nearest(client))
	}
	if writeLine(conn, reply) != nil || reply.Refused {
		return
	}
	status := s.server.Serve(ctx, in, conn, client)
	if ctx.Err() == nil && conn.SetWriteDeadline(time.Now().Add(farewellLimit)) == nil {
		fmt.Fprintf(conn, Farewell, status)
	}
}

func readHello(ctx context.Context, conn net.Conn, in *bufio.Reader) (greeting hello, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, helloLimit)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() })
	err := readLine(in, &greeting)
	return greeting, keepOpen() && err == nil
}
