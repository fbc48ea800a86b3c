package mcp

import (
	"context"
	"sync"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

// delivery tells the host which of a chat's replies have reached the agent. It is
// safe for concurrent use.
type delivery struct {
	chatID  string
	session string // the agent's name for the conversation, if its calls give that
	host    *upstream

	mu          sync.Mutex
	uncommitted []string // ids of tasks whose results were sent just as their host was lost
}

// leasedReply is a tool's reply that is yet to be written. Its methods do nothing on nil.
type leasedReply struct {
	chat  *delivery
	lease *client.Lease
}

// commit says that the reply was written.
func (r *leasedReply) commit() {
	if r != nil && r.lease.Commit(context.Background()) != nil {
		r.chat.mu.Lock()
		defer r.chat.mu.Unlock()
		r.chat.uncommitted = append(r.chat.uncommitted, r.lease.TaskIDs...)
	}
}

// release says that it never will be, so the host keeps all that it holds pending.
func (r *leasedReply) release() {
	if r != nil {
		r.lease.Release(context.Background())
	}
}

// commitEarlier tells a new host what the last one did not live to hear.
func (d *delivery) commitEarlier(ctx context.Context, server *client.Client) {
	d.mu.Lock()
	defer d.mu.Unlock()
	params := wire.CommitParams{ChatID: d.chatID, TaskIDs: d.uncommitted}
	if len(d.uncommitted) > 0 && server.Call(ctx, "attachments/commit", params, nil) == nil {
		d.uncommitted = nil
	}
}
