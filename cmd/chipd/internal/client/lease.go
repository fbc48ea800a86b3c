package client

import (
	"context"

	"github.com/chipd/chipd/internal/wire"
)

// Lease is what is on its way to a chat's model, kept from every other prepare
// until Commit or Release, or until the connection ends.
type Lease struct {
	wire.Prepared
	client *Client
	chatID string
}

// Lease prepares the chat's results within the budget. The caller must Commit or Release them.
func (c *Client) Lease(ctx context.Context, chatID string, maxBytes int) (*Lease, error) {
	l := &Lease{client: c, chatID: chatID}
	params := wire.PrepareParams{ChatID: chatID, MaxBytes: &maxBytes, Lease: true}
	if err := c.Call(ctx, "attachments/prepare", params, &l.Prepared); err != nil {
		return nil, err
	}
	return l, nil
}

// LeaseOf returns the lease of a tool's reply.
func (c *Client) LeaseOf(chatID string, reply wire.CallResult) *Lease {
	return &Lease{wire.Prepared{LeaseID: reply.LeaseID, TaskIDs: reply.TaskIDs}, c, chatID}
}

// Commit says that the model has been sent the results.
func (l *Lease) Commit(ctx context.Context) error {
	params := wire.CommitParams{ChatID: l.chatID, TaskIDs: l.TaskIDs, LeaseID: l.LeaseID}
	return l.client.Call(ctx, "attachments/commit", params, nil)
}

// Release offers the results again. After Commit it changes nothing.
func (l *Lease) Release(ctx context.Context) {
	_ = l.client.Call(ctx, "attachments/release", wire.ReleaseParams{LeaseID: l.LeaseID}, nil) // it also ends with the connection
}
