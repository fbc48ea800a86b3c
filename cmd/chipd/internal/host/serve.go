package host

import (
	"bufio"
	"cmp"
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
// the context ends, it is told to stop, or it has lingered.
func (h Host) Serve(ctx context.Context) error {
	address, err := h.inheritAddress()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	log := slog.New(slog.NewTextHandler(&boundedLog{path: h.LogPath()}, nil))
	s := &hosting{Host: h, log: log, done: make(chan struct{})}
	s.server = server.New(server.Config{Version: h.Version, StateDir: h.StateDir, Private: Folders(), Log: log, Shared: true})
	s.clients = newClients(h.Linger, stop, s.stillWorking)
	log.Info("the host has started", "version", h.Version, "workspace", h.Workspace, "pid", os.Getpid())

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
	reply := welcome{Version: s.Version, Protocol: wire.ProtocolVersion, Features: wire.Features}
	if greeting.Stop {
		s.clients.stop()
		_ = writeLine(conn, reply) // it stops either way
		<-s.done
		return
	}
	if ctx.Err() != nil || greeting.Version != s.Version && s.clients.stopIfUnused(s.server.Busy) {
		return
	}
	if cmp.Or(greeting.Protocol, 1) != wire.ProtocolVersion {
		reply.Refused = true
		_ = writeLine(conn, reply) // nothing more to say
		return
	}
	switch s.clients.admit(greeting) {
	case admitted:
		defer s.clients.release()
		if writeLine(conn, reply) == nil {
			s.converse(ctx, conn, in, greeting)
		}
	case full:
		reply.Refused, reply.Full = true, true
		_ = writeLine(conn, reply) // nothing more to say
	case closing:
	}
}

func readHello(ctx context.Context, conn net.Conn, in *bufio.Reader) (greeting hello, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, helloLimit)
	defer cancel()
	keepOpen := context.AfterFunc(ctx, func() { conn.Close() })
	err := readLine(in, &greeting)
	return greeting, keepOpen() && err == nil
}

func (s *hosting) converse(ctx context.Context, conn net.Conn, in *bufio.Reader, greeting hello) {
	client := server.Client{Dir: string(greeting.Dir)}
	for _, entry := range greeting.Env {
		client.Env = append(client.Env, string(entry))
	}
	status := s.server.Serve(ctx, in, conn, client)
	if ctx.Err() == nil && conn.SetWriteDeadline(time.Now().Add(farewellLimit)) == nil {
		fmt.Fprintf(conn, Farewell, status)
	}
}
