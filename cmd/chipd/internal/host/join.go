package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/filelock"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// answerLimit is how long a running host may take to welcome a client.
	answerLimit = 5 * time.Second
	// joinLimit covers a host that is just ending its tasks, or just starting.
	joinLimit  = 20 * time.Second
	retryPause = 20 * time.Millisecond
	maxSpawns  = 3
)

// ErrNoHost says that none is running, or that it is closing.
var ErrNoHost = errors.New("no host is running")

// ErrFrozen says that the host lives, but does nothing.
var ErrFrozen = errors.New("does not answer")

// errHungUp is how a host that is closing turns a client away, and how one of
// the first release does when it is full.
var errHungUp = errors.New("the host hung up")

// Connect joins a running host of the workspace, with this process's environment.
func (h Host) Connect() (*Link, error) { return h.greetAny(h.hello()) }

// Reach is Connect but, if no host runs, gives a new lone server that reads the
// store. The stream fails if the host freezes.
func (h Host) Reach() (io.ReadWriteCloser, error) {
	link, err := h.Connect()
	if errors.Is(err, ErrNoHost) {
		return client.Spawn(h.StateDir, os.Stderr)
	}
	if err != nil {
		return nil, err
	}
	link.OnFreeze(link.Fail)
	return link, nil
}

// Connect joins that very host, and no other of its workspace.
func (n Neighbour) Connect() (*Link, error) { return n.Host.greetPatiently(n.Host.hello()) }

func (h Host) hello() hello {
	greeting := hello{Version: h.Version, Protocol: wire.ProtocolVersion, Dir: []byte(h.Workspace), Linger: h.LeastLinger}
	for _, entry := range os.Environ() {
		greeting.Env = append(greeting.Env, []byte(entry))
	}
	return greeting
}

func (h Host) greetAny(greeting hello) (*Link, error) {
	for _, candidate := range h.alternatives() {
		link, err := candidate.greetPatiently(greeting)
		if !errors.Is(err, ErrNoHost) {
			return link, err
		}
	}
	return nil, ErrNoHost
}

// greetPatiently waits for a host that has lost its socket to make another, and
// for one that hangs up to be gone.
func (h Host) greetPatiently(greeting hello) (*Link, error) {
	for deadline := time.Now().Add(answerLimit); ; time.Sleep(retryPause) {
		link, err := h.greet(greeting, answerLimit)
		hungUp := errors.Is(err, errHungUp)
		lostSocket := errors.Is(err, ErrNoHost) && filelock.Held(h.pidPath())
		switch {
		case !hungUp && !lostSocket:
			return link, err
		case time.Now().Before(deadline):
		case hungUp:
			return nil, h.errFull()
		default:
			return nil, fmt.Errorf("the host of %s runs, but not at %s; set CHIPD_SOCKET_DIR as for its other clients, or end %s",
				h.Workspace, h.socketPath(), h.process())
		}
	}
}

func (h Host) greet(greeting hello, limit time.Duration) (*Link, error) {
	conn, err := h.dial()
	if err != nil {
		return nil, err
	}
	link := &Link{Host: h, conn: conn, in: bufio.NewReader(conn), closed: make(chan struct{})}
	err = errors.Join(conn.SetDeadline(time.Now().Add(limit)), writeLine(conn, greeting), readLine(link.in, &link.welcome), conn.SetDeadline(time.Time{}))
	answer := link.welcome
	if err == nil && !answer.Refused {
		return link, nil
	}
	conn.Close()
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, h.errFrozen()
	case err != nil:
		return nil, errHungUp
	case answer.Full:
		return nil, h.errFull()
	case answer.Protocol == 0 && answer.Version != greeting.Version:
		greeting.Version = answer.Version // the first release takes no other for its protocol
		return h.greet(greeting, limit)
	}
	return nil, link.errOtherVersion("speaks another protocol")
}

// Join connects to the host, and starts it if need be. Of clients that do so
// together, one starts it.
func (h Host) Join(ctx context.Context) (*Link, error) { return h.join(ctx, h.hello()) }

// JoinKeeping is Join, and asks the host to stay for as long as the task with
// the id works. The caller starts that task before it leaves.
func (h Host) JoinKeeping(ctx context.Context, taskID string) (*Link, error) {
	greeting := h.hello()
	greeting.Keep = taskID
	link, err := h.join(ctx, greeting)
	if err == nil && link.welcome.Protocol == 0 {
		link.Close()
		return nil, link.errOtherVersion("would end the task when its last client has left")
	}
	return link, err
}

func (h Host) join(ctx context.Context, greeting hello) (*Link, error) {
	own := h
	own.Task = ""
	if tasks := system.EnclosingTasks(); len(tasks) > 0 {
		own.Task = tasks[0]
	}
	timeout := time.After(joinLimit)
	for spawns := 0; spawns < maxSpawns; {
		link, err := h.greetAny(greeting)
		if !errors.Is(err, ErrNoHost) {
			return link, err
		}
		elected, err := own.spawnIfElected()
		if err != nil {
			return nil, fmt.Errorf("cannot start a host: %w", err)
		}
		if elected {
			spawns++
			link, err := own.greet(greeting, joinLimit)
			if !errors.Is(err, ErrNoHost) && !errors.Is(err, errHungUp) {
				return link, err
			}
		}
		select {
		case <-time.After(retryPause):
		case <-timeout:
			return nil, fmt.Errorf("the host of %s is still closing, or has lost its socket; try again later, or end %s", h.Workspace, own.process())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fmt.Errorf("the host ends as soon as it starts; see %s", own.LogPath())
}

// Stop ends the host, of whatever version, and returns when its tasks are gone.
func (h Host) Stop() error {
	link, err := h.greetAny(hello{Version: h.Version, Stop: true})
	if err != nil {
		return err
	}
	defer link.Close()
	_, err = io.Copy(io.Discard, link)
	return err
}

func (h Host) errFull() error {
	return fmt.Errorf("the host of %s is full, with %d clients; end some of them, and try again", h.Workspace, maxClients)
}

func (h Host) errFrozen() error {
	return fmt.Errorf("the host of %s %w; resume or end %s, and try again", h.Workspace, ErrFrozen, h.process())
}

// process says how a person finds the host's process.
func (h Host) process() string {
	pid, err := os.ReadFile(h.pidPath())
	if err != nil || !filelock.Held(h.pidPath()) {
		return `its process, "chipd host"`
	}
	return fmt.Sprintf("its process %.20s", pid)
}
