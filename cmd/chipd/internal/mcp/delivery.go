package mcp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/internal/wire"
)

const (
	// maxReturned is how many texts of cancelled calls wait for the next result.
	// Past it the oldest goes; the host still has its task's log.
	maxReturned = 16
	// attentionLimit is how long a call may take and still carry other results.
	// Several clients drop a call on Esc or a timeout without cancelling it, and
	// a reply that nobody reads would take them with it.
	attentionLimit = 2 * time.Second
)

const othersWait = "Other results are waiting. Call process_list to get them now."

// delivery does for each tool result of a chat what an editor does for a prompt:
// prepare, send, commit. It is safe for concurrent use, and never holds both of its locks.
type delivery struct {
	chatID string
	host   *upstream

	committing  sync.Mutex
	uncommitted []string // ids of tasks that were sent just as their host was lost

	mu       sync.Mutex
	returned []string // texts that the host counts as delivered, but the agent never took
}

// deliver calls send with the other results that go with a call's, which may be "", and
// commits them if that worked. For a cancelled call it sends and commits nothing.
func (d *delivery) deliver(ctx context.Context, c *call, send func(others string) error) error {
	room := c.room
	if time.Since(c.begunAt) > attentionLimit {
		room = 0
	}
	returned := d.takeReturned(room)
	lease := d.lease(ctx, room-len(strings.Join(returned, "\n\n")))
	texts := returned
	if lease != nil {
		defer lease.Release(ctx)
		texts = slices.DeleteFunc(append(slices.Clone(returned), lease.Message()), isEmpty)
	}
	if !d.handTo(c, texts) {
		d.keep(append(returned, c.consumed)...)
		return nil
	}
	others := clip(strings.Join(texts, "\n\n"), room)
	if lease == nil && others == "" && d.hasOthers(c.taskID) {
		others = othersWait
	}
	if err := send(others); err != nil || lease == nil {
		return err
	}
	d.committing.Lock()
	defer d.committing.Unlock()
	if lease.Commit(ctx) != nil {
		d.uncommitted = append(d.uncommitted, lease.TaskIDs...)
	}
	return nil
}

// lease returns nil without room, or if the host is gone; the next host has it all.
func (d *delivery) lease(ctx context.Context, room int) *client.Lease {
	server := d.host.current()
	if server == nil || room < leastRoom || !d.commitEarlier(ctx, server) {
		return nil
	}
	lease, _ := leaseWithin(ctx, server, d.chatID, room)
	return lease
}

// leaseWithin leases as many results as fit the room with the notices, and at least one.
func leaseWithin(ctx context.Context, server *client.Client, chatID string, room int) (*client.Lease, error) {
	const forNotices = 512
	lease, err := server.Lease(ctx, chatID, max(room-forNotices, leastAttachBudget))
	if err == nil {
		lease.Shorten(room)
	}
	return lease, err
}

// commitEarlier reports whether the host knows of all that was sent.
func (d *delivery) commitEarlier(ctx context.Context, server *client.Client) bool {
	d.committing.Lock()
	defer d.committing.Unlock()
	if len(d.uncommitted) > 0 && server.Call(ctx, "attachments/commit", wire.CommitParams{ChatID: d.chatID, TaskIDs: d.uncommitted}, nil) != nil {
		return false
	}
	d.uncommitted = nil
	return true
}

// hasOthers reports whether anything waits, besides the task's own result.
func (d *delivery) hasOthers(taskID string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	pending := func(chip wire.Chip) bool { return chip.Pending && chip.TaskID != taskID }
	return len(d.returned) > 0 || slices.ContainsFunc(d.host.chips.of(d.chatID), pending)
}

// takeReturned takes the oldest texts that fit the room, and at least one if there is room at all.
func (d *delivery) takeReturned(room int) (texts []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for len(d.returned) > 0 && room >= leastRoom && (len(texts) == 0 || len(d.returned[0]) <= room) {
		room -= len(d.returned[0]) + len("\n\n")
		texts, d.returned = append(texts, d.returned[0]), d.returned[1:]
	}
	return texts
}

// handTo notes what the call carries, and reports false if it has been cancelled.
func (d *delivery) handTo(c *call, texts []string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.wanted.Err() != nil {
		return false
	}
	c.carried = append(slices.Clone(texts), c.consumed)
	return true
}

// takeBack keeps what a call has carried, if it was cancelled after its result went out.
func (d *delivery) takeBack(c *call) {
	d.mu.Lock()
	carried := c.carried
	c.carried = nil
	d.mu.Unlock()
	d.keep(carried...)
}

func (d *delivery) keep(texts ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.returned = slices.DeleteFunc(append(d.returned, texts...), isEmpty)
	d.returned = d.returned[max(len(d.returned)-maxReturned, 0):]
}

func isEmpty(text string) bool { return text == "" }
