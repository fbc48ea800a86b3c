package relay

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
)

// upstream is the connection to whichever host the workspace has.
type upstream struct {
	config   Config
	chatID   string
	notified func(method string, params json.RawMessage)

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
	stream, err := u.config.Host.Join(ctx)
	if err != nil {
		return nil, err
	}
	stream.OnFreeze(stream.Fail)
	_ = stream.Host.Announce(u.chatID, u.config.Folder) // the host warns of an unusable state folder
	u.client, err = client.Open(ctx, stream, client.Config{Workspace: u.config.Folder, Locale: u.config.Locale, Notified: u.notified})
	return u.client, err
}

// call never starts a host, so that one which a person has just stopped stays
// stopped until the agent calls a tool again.
func (u *upstream) call(ctx context.Context, method string, params, result any) error {
	u.mu.Lock()
	current := u.client
	u.mu.Unlock()
	if current == nil {
		return client.ErrLost
	}
	return current.Call(ctx, method, params, result)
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
