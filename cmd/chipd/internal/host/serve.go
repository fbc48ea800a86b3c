package host

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/chipd/chipd/server"
)

const (
	// firstClientLimit is the least time that a new host waits for the client that started it.
	firstClientLimit = 10 * time.Second
	helloLimit       = 10 * time.Second
	farewellLimit    = time.Second
	maxClients       = 256
)

// hosting is a running host.
type hosting struct {
	Host
	server *server.Server
	log    *slog.Logger
	stop   context.CancelFunc
	done   chan struct{} // closed when the tasks are gone

	serving sync.WaitGroup // the admitted clients

	mu       sync.Mutex
	clients  int
	stopping bool
	linger   *time.Timer
}

// Serve is the host's life, with the lock and socket that it inherited. It
// returns when the context ends, it is told to stop, or it has lingered.
func (h Host) Serve(ctx context.Context) error {
	lock, socket := inherited(lockDescriptor), inherited(listenerDescriptor)
	defer lock.Close()
	listener, err := net.FileListener(socket)
	if err != nil {
		return fmt.Errorf("\"chipd host\" is started by \"chipd serve --shared\", not by hand: %w", err)
	}
	socket.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	log := slog.New(slog.NewTextHandler(&boundedLog{path: h.logPath()}, nil))
	s := &hosting{Host: h, log: log, stop: stop, done: make(chan struct{})}
	s.server = server.New(server.Config{Version: h.Version, StateDir: h.StateDir, Log: log, Shared: true})
	s.linger = time.AfterFunc(max(h.Linger, firstClientLimit), s.stopIfAlone)
	log.Info("the host has started", "version", h.Version, "workspace", h.Workspace, "pid", os.Getpid())

	context.AfterFunc(ctx, func() { listener.Close() })
	var connections sync.WaitGroup
	s.accept(ctx, listener.(*net.UnixListener), &connections)

	h.removeIfHeld(lock, h.socketPath())
	s.mu.Lock()
	s.stopping = true
	s.mu.Unlock()
	s.serving.Wait()
	s.server.Close()
	log.Info("the host has stopped")
	h.removeIfHeld(lock, h.lockPath())
	close(s.done)
	connections.Wait()
	return nil
}

// removeIfHeld tidies up, unless the path has passed to another host.
func (h Host) removeIfHeld(lock *os.File, path string) {
	if h.isLock(lock) {
		_ = os.Remove(path) // the next host would replace it anyway
	}
}

func (s *hosting) accept(ctx context.Context, listener *net.UnixListener, connections *sync.WaitGroup) {
	for ctx.Err() == nil {
		conn, err := listener.AcceptUnix()
		if err == nil {
			connections.Go(func() { s.welcome(ctx, conn) })
		} else if ctx.Err() == nil {
			s.log.Warn("cannot accept a client", "cause", err)
			time.Sleep(time.Second) // such as out of descriptors, which may pass
		}
	}
}

func (s *hosting) welcome(ctx context.Context, conn *net.UnixConn) {
	defer conn.Close()
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		s.log.Warn("refused a client", "cause", err)
		return
	}
	in := bufio.NewReader(conn)
	greeting, ok := readHello(ctx, conn, in)
	switch {
	case !ok:
	case greeting.Stop:
		s.stop()
		_ = writeLine(conn, welcome{Version: s.Version}) // it stops either way
		<-s.done
	case greeting.Version != s.Version:
		if !s.retire() {
			_ = writeLine(conn, welcome{Version: s.Version, Refused: true}) // nothing more to say
		}
	case ctx.Err() == nil && s.admit():
		defer s.release()
		s.converse(ctx, conn, in, greeting)
	}
}

func readHello(ctx context.Context, conn *net.UnixConn, in *bufio.Reader) (greeting hello, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, helloLimit)
	defer cancel()
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	err := readLine(in, &greeting)
	return greeting, keep() && err == nil
}

func (s *hosting) converse(ctx context.Context, conn *net.UnixConn, in *bufio.Reader, greeting hello) {
	if writeLine(conn, welcome{Version: s.Version}) != nil {
		return
	}
	client := server.Client{Dir: string(greeting.Dir)}
	for _, entry := range greeting.Env {
		client.Env = append(client.Env, string(entry))
	}
	status := s.server.Serve(ctx, in, conn, client)
	if ctx.Err() == nil && conn.SetWriteDeadline(time.Now().Add(farewellLimit)) == nil {
		fmt.Fprintf(conn, farewell, status)
	}
}

// admit counts a client in, unless the host is closing or full; that client tries again.
func (s *hosting) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping || s.clients == maxClients {
		return false
	}
	s.clients++
	s.serving.Add(1)
	s.linger.Stop()
	return true
}

func (s *hosting) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serving.Done()
	if s.clients--; s.clients == 0 {
		s.linger.Reset(s.Linger)
	}
}

func (s *hosting) stopIfAlone() { s.stopIf(func() bool { return true }) }

// retire makes way for a host of another version, if that harms nobody.
func (s *hosting) retire() bool { return s.stopIf(func() bool { return !s.server.Busy() }) }

// stopIf stops a host without clients for which the condition holds.
func (s *hosting) stopIf(condition func() bool) (stopping bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients == 0 && condition() {
		s.stopping = true
		s.stop()
	}
	return s.stopping
}
