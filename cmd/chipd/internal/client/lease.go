package client

import (
	"context"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// Lease is what a chat holds for its model, kept from every other prepare until
// Commit or Release. It is for one goroutine.
type Lease struct {
	wire.Prepared
	client *Client
	chatID string
	ended  bool
}

// Lease prepares the chat's results within the budget. The caller must Commit or
// Release them. On a server without leases, it blocks until this client's last one has ended.
func (c *Client) Lease(ctx context.Context, chatID string, maxBytes int) (*Lease, error) {
	if !c.Has("leases") {
		c.soleLease.Lock()
	}
	l := &Lease{client: c, chatID: chatID}
	if err := c.Call(ctx, "attachments/prepare", wire.PrepareParams{ChatID: chatID, MaxBytes: &maxBytes, Lease: true}, &l.Prepared); err != nil {
		l.end()
		return nil, err
	}
	return l, nil
}

// Shorten leaves the last results pending until Message has at most maxBytes, or only one is left.
// A working task's errors stay, since a commit counts them as read.
func (l *Lease) Shorten(maxBytes int) {
	for len(l.Message()) > maxBytes && len(l.Attachments) > 1 {
		last := l.Attachments[len(l.Attachments)-1]
		if last.Task.Status == "working" {
			return
		}
		l.Attachments = l.Attachments[:len(l.Attachments)-1]
		l.TaskIDs = slices.DeleteFunc(l.TaskIDs, func(id string) bool { return id == last.Task.ID })
		l.Text = strings.TrimSuffix(strings.TrimRight(l.Text, "\n"), strings.TrimRight(last.Text, "\n"))
	}
}

// Message returns the results and the notices as one text, which may be "".
func (l *Lease) Message() string {
	return strings.TrimSpace(strings.TrimRight(l.Text, "\n") + "\n\n" + strings.Join(l.Notices, "\n"))
}

// Commit says that the model has been sent the results.
func (l *Lease) Commit(ctx context.Context) error {
	defer l.end()
	return l.client.Call(ctx, "attachments/commit", wire.CommitParams{ChatID: l.chatID, TaskIDs: l.TaskIDs, LeaseID: l.LeaseID}, nil)
}

// Release offers the results again. After Commit it does nothing.
func (l *Lease) Release(ctx context.Context) {
	if l.ended {
		return
	}
	defer l.end()
	if l.LeaseID != "" {
		_ = l.client.Call(ctx, "attachments/release", wire.ReleaseParams{LeaseID: l.LeaseID}, nil) // it also ends with the connection
	}
}

func (l *Lease) end() {
	l.ended = true
	if !l.client.Has("leases") {
		l.client.soleLease.Unlock()
	}
}
