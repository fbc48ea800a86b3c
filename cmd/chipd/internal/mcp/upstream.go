package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
)

// announceInterval is how often a chat in use is announced again, in case its note was removed.
const announceInterval = time.Minute

// upstream is the connection to whichever host a workspace has. It is safe for concurrent use.
type upstream struct {
	config Config
	chips  chipBoard

	mu        sync.Mutex
	host      host.Host // the one that answered last
	client    *client.Client
	announced map[string]time.Time // by chat, on this connection
	closed    bool
}

func newUpstream(h host.Host, config Config) *upstream { return &upstream{config: config, host: h} }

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
	link, err := u.host.Join(ctx)
	if err != nil {
		return nil, err
	}
	if err := link.Require(optionNames(u.config.Options)...); err != nil {
		link.Close()
		return nil, err
	}
	if err := link.Require("leases"); err != nil {
		fmt.Fprintln(os.Stderr, "chipd: a result may come twice, since", err)
	}
	link.OnFreeze(link.Fail)
	u.host, u.announced = link.Host, map[string]time.Time{}
	u.client, err = client.Open(ctx, link, client.Config{Workspace: u.config.Folder, Locale: u.config.Locale, Options: u.config.Options, Notified: u.chips.notified})
	return u.client, err
}

// optionNames lists the options that are set. A feature has the name of its option.
func optionNames(options wire.Options) []string {
	var set map[string]json.RawMessage
	_ = json.Unmarshal(rpc.Marshal(options), &set) // it is an object
	return slices.Collect(maps.Keys(set))
}

// announce lets editors and the hook find the chat. It follows a connect.
func (u *upstream) announce(chatID string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if time.Since(u.announced[chatID]) > announceInterval {
		u.announced[chatID] = time.Now()
		_ = u.host.Announce(chatID, u.config.Folder) // the host warns of an unusable state folder
	}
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
