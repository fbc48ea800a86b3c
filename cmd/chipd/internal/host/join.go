package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

const (
	// joinLimit covers a host that is just ending its tasks.
	joinLimit  = 20 * time.Second
	retryPause = 20 * time.Millisecond
	maxSpawns  = 3
)

// ErrNoHost says that none is running, or that it is closing.
var ErrNoHost = errors.New("no host is running")

// Link is a connection to a host, over which the protocol is spoken.
type Link struct {
	*net.UnixConn
	in *bufio.Reader
}

func (l *Link) Read(p []byte) (int, error) { return l.in.Read(p) }

func (h Host) dial() (*net.UnixConn, error) {
	if err := secureSocketDir(); err != nil {
		return nil, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: h.socketPath()})
	if err != nil {
		return nil, ErrNoHost
	}
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// Connect joins a running host, with this process's directory and environment.
func (h Host) Connect() (*Link, error) {
	greeting := hello{Version: h.Version, Dir: []byte(h.Workspace)}
	for _, entry := range os.Environ() {
		greeting.Env = append(greeting.Env, []byte(entry))
	}
	return h.greet(greeting)
}

func (h Host) greet(greeting hello) (*Link, error) {
	conn, err := h.dial()
	if err != nil {
		return nil, err
	}
	link := &Link{conn, bufio.NewReader(conn)}
	var answer welcome
	err = errors.Join(conn.SetDeadline(time.Now().Add(joinLimit)), writeLine(conn, greeting), readLine(link.in, &answer), conn.SetDeadline(time.Time{}))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("the host of %s does not answer; end its process, \"chipd host\", and try again", h.Workspace)
	case err != nil:
		err = ErrNoHost
	case answer.Refused:
		err = fmt.Errorf("the host of %s is chipd %s and in use, and this is chipd %s; run \"chipd stop\" in that folder, which ends its tasks, and try again",
			h.Workspace, answer.Version, h.Version)
	default:
		return link, nil
	}
	conn.Close()
	return nil, err
}

// Join connects to the host, and starts it if need be. Of clients that do so
// together, one starts it.
func (h Host) Join(ctx context.Context) (*Link, error) {
	timeout := time.After(joinLimit)
	for spawns := 0; ; {
		link, err := h.Connect()
		if !errors.Is(err, ErrNoHost) {
			return link, err
		}
		if spawns == maxSpawns {
			return nil, fmt.Errorf("the host ends as soon as it starts; see %s", h.logPath())
		}
		elected, err := h.spawnIfElected()
		if err != nil {
			return nil, fmt.Errorf("cannot start a host: %w", err)
		}
		if elected {
			spawns++
			continue
		}
		select {
		case <-time.After(retryPause):
		case <-timeout:
			return nil, fmt.Errorf("the host of %s takes no clients: it is still closing, has %d already or has lost its socket; try again later, or end its process, \"chipd host\"",
				h.Workspace, maxClients)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Stop ends the host, of whatever version, and returns when its tasks are gone.
func (h Host) Stop() error {
	link, err := h.greet(hello{Version: h.Version, Stop: true})
	if err != nil {
		return err
	}
	defer link.Close()
	_, err = io.Copy(io.Discard, link.in)
	return err
}
