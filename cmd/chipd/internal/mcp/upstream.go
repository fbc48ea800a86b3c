package mcp

import (
	"context"
	"sync"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

// upstream is the connection to whichever host is running. It is safe for concurrent use.
type upstream struct {
	config Config
	chips  chipBoard
	wake   func(wire.ChatTasks)

	mu     sync.Mutex
	client *client.Client
	closed bool
}

// connect returns the connection, and joins a new host if it has ended.
func (u *upstream) connect(ctx context.Context) (*client.Client, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.closed {
		return nil, client.ErrLost
	}
	if u.client != nil {
		select {
		case <-u.client.Lost():
			u.hangUp()
		default:
			return u.client, nil
		}
	}
	link, err := u.config.Host.Join(ctx, u.config.Guest)
	if err != nil {
		return nil, err
	}
	config := client.Config{Workspace: u.config.Guest.Dir, Locale: u.config.Locale, Options: u.config.Options, OnChips: u.chips.put, OnWake: u.wake}
	u.client, err = client.Open(ctx, link.ForProgram(), config)
	return u.client, err
}

// current returns nil if there is no connection. It never starts a host, so one
// that a person has just stopped stays so until the agent calls a tool again.
func (u *upstream) current() *client.Client {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.client
}

// drop gives up the connection to a host that is stopping.
func (u *upstream) drop(stale *client.Client) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.client == stale {
		u.hangUp()
	}
}

// close ends every wait without cancelling its task.
func (u *upstream) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	u.hangUp()
}

// hangUp needs u.mu.
func (u *upstream) hangUp() {
	if u.client != nil {
		u.client.Close()
		u.client = nil
	}
}
