package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const (
	// answerLimit is how long a running host may take to welcome a client, or to show that it is not frozen.
	answerLimit = 5 * time.Second
	// joinLimit covers a host that is just ending its tasks, or just starting.
	joinLimit  = 20 * time.Second
	retryPause = 20 * time.Millisecond
	maxSpawns  = 3
)

// ErrNoHost says that none is running.
var ErrNoHost = errors.New("no host is running")

// ErrFrozen says that the host lives, but does nothing.
var ErrFrozen = errors.New("does not answer")

var (
	// errUnavailable says that the system lets this process neither reach a host nor start one.
	errUnavailable = errors.New("no shared host can be used here")
	errStateFolder = errors.New("the state folder cannot be written")
)

// Connect joins the running host, with this process's environment and umask.
func (h Host) Connect(ctx context.Context, guest Guest) (*Link, error) {
	return h.connect(ctx, h.hello(guest), false)
}

// Visit is Connect but, without a host, gives a server in this process that reads the store.
func (h Host) Visit(ctx context.Context, dir string) (*Link, error) {
	greeting := h.hello(Guest{Dir: dir, Visiting: true})
	link, err := h.connect(ctx, greeting, false)
	if errors.Is(err, ErrNoHost) || errors.Is(err, errUnavailable) {
		return h.standIn(greeting, err), nil
	}
	return link, err
}

// Join connects to the host, and starts it if need be. Of clients that do so together,
// one starts it. Where the system allows neither, a guest that keeps no task gets a
// server in this process.
func (h Host) Join(ctx context.Context, guest Guest) (*Link, error) {
	greeting := h.hello(guest)
	link, err := h.connect(ctx, greeting, true)
	switch {
	case !errors.Is(err, errUnavailable):
		return link, err
	case !guest.Keep:
		return h.standIn(greeting, err), nil
	case h.Apart() != "":
		return nil, fmt.Errorf("%w; %s", err, h.Apart())
	}
	return nil, err
}

// connect waits for a host that is closing to be gone, and for one that has lost its socket to make another.
func (h Host) connect(ctx context.Context, greeting hello, mayStart bool) (*Link, error) {
	keys, timeout, spawns := h.keys(), time.After(joinLimit), 0
	own := h.withKey(keys[len(keys)-1])
	for {
		link, awaited, err := h.greetAny(keys, greeting)
		switch {
		case !errors.Is(err, ErrNoHost) || awaited == nil && !mayStart:
			return link, err
		case awaited != nil:
		case spawns == maxSpawns:
			return nil, fmt.Errorf("the host ends as soon as it starts; see %s", h.LogPath())
		default:
			awaited = &own
			elected, err := own.spawnIfElected()
			if err != nil {
				return nil, err
			}
			if !elected {
				break
			}
			spawns++
			link, err := own.greet(greeting, joinLimit)
			if err == nil {
				link.Warning = h.Apart()
			}
			if !errors.Is(err, ErrNoHost) {
				return link, err
			}
		}
		select {
		case <-time.After(retryPause):
		case <-timeout:
			return nil, fmt.Errorf("the host is still closing, or has lost its socket; try again later, or end %s", awaited.process())
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// greetAny fails with ErrNoHost if none answers, and then returns any that lives all the same.
func (h Host) greetAny(keys []string, greeting hello) (link *Link, silent *Host, err error) {
	for _, key := range keys {
		candidate := h.withKey(key)
		link, err := candidate.greet(greeting, answerLimit)
		if !errors.Is(err, ErrNoHost) {
			return link, nil, err
		}
		if candidate.lives() {
			return nil, &candidate, err
		}
	}
	return nil, nil, ErrNoHost
}

// greet fails with ErrNoHost also if the host hangs up, as one does that is closing.
func (h Host) greet(greeting hello, limit time.Duration) (*Link, error) {
	conn, err := h.dial()
	if err != nil {
		return nil, err
	}
	link := newLink(h, conn)
	var answer welcome
	err = errors.Join(conn.SetDeadline(time.Now().Add(limit)), writeLine(conn, greeting), readLine(link.in, &answer), conn.SetDeadline(time.Time{}))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = h.errFrozen()
	case err != nil:
		err = ErrNoHost
	case answer.Refused:
		err = fmt.Errorf("the host is chipd %s, which speaks another protocol, and this is chipd %s; "+
			"restart your editors and agents after \"chipd stop --all\", which ends their tasks", answer.Version, h.Version)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	link.Nearest = string(answer.Nearest)
	return link, nil
}

// Stop ends the host, of whatever version, and returns when its tasks are gone.
func (h Host) Stop(ctx context.Context) error {
	link, err := h.connect(ctx, hello{Version: h.Version, Stop: true}, false)
	if err != nil {
		return err
	}
	defer link.Close()
	_, err = io.Copy(io.Discard, link)
	return err
}

func (h Host) errFrozen() error {
	return fmt.Errorf("chipd's host %w; resume or end %s, and try again", ErrFrozen, h.process())
}

// process says how a person finds the host's process.
func (h Host) process() string {
	if pid, _ := os.ReadFile(h.lockPath()); len(pid) > 0 && h.lives() {
		return fmt.Sprintf("its process %.20s", pid)
	}
	return `its process, "chipd host"`
}
