package relay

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

const mailWaits = "Other results are waiting. Call process_list to get them now."

// mailbox does for each tool result of a chat what an editor does for a prompt:
// prepare, send, commit. It is safe for concurrent use.
type mailbox struct {
	chatID string
	host   *upstream

	committing  sync.Mutex
	uncommitted []string // ids of tasks that were sent just as their host was lost

	mu       sync.Mutex
	returned []string // texts that the host counts as delivered, but the agent never took
}

// deliver calls send with the mail for a call's result, which may be "", and
// commits it if that worked. For a cancelled call it sends and commits nothing.
func (m *mailbox) deliver(ctx context.Context, c *call, send func(mail string) error) error {
	room := c.room
	if time.Since(c.begunAt) > attentionLimit {
		room = 0
	}
	returned := m.takeReturned(room)
	lease := m.lease(ctx, room-len(strings.Join(returned, "\n\n")))
	texts := returned
	if lease != nil {
		defer lease.Release(ctx)
		texts = slices.DeleteFunc(append(slices.Clone(returned), lease.Message()), isEmpty)
	}
	if !m.handTo(c, texts) {
		m.keep(append(returned, c.consumed)...)
		return nil
	}
	mail := clip(strings.Join(texts, "\n\n"), room)
	if lease == nil && mail == "" && m.hasMail(c.taskID) {
		mail = mailWaits
	}
	if err := send(mail); err != nil || lease == nil {
		return err
	}
	m.committing.Lock()
	defer m.committing.Unlock()
	if lease.Commit(ctx) != nil {
		m.uncommitted = append(m.uncommitted, lease.TaskIDs...)
	}
	return nil
}

// lease returns nil without room, or if the host is gone; the next host has it all.
func (m *mailbox) lease(ctx context.Context, room int) *client.Lease {
	server := m.host.current()
	if server == nil || room < leastRoom || !m.commitEarlier(ctx, server) {
		return nil
	}
	lease, _ := leaseWithin(ctx, server, m.chatID, room)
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
func (m *mailbox) commitEarlier(ctx context.Context, server *client.Client) bool {
	m.committing.Lock()
	defer m.committing.Unlock()
	if len(m.uncommitted) > 0 && server.Call(ctx, "attachments/commit", wire.CommitParams{ChatID: m.chatID, TaskIDs: m.uncommitted}, nil) != nil {
		return false
	}
	m.uncommitted = nil
	return true
}

// hasMail reports whether anything waits, besides the task's own result.
func (m *mailbox) hasMail(taskID string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	pending := func(chip wire.Chip) bool { return chip.Pending && chip.TaskID != taskID }
	return len(m.returned) > 0 || slices.ContainsFunc(m.host.chips.of(m.chatID), pending)
}

// takeReturned takes the oldest texts that fit the room, and at least one if there is room at all.
func (m *mailbox) takeReturned(room int) (texts []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.returned) > 0 && room >= leastRoom && (len(texts) == 0 || len(m.returned[0]) <= room) {
		room -= len(m.returned[0]) + len("\n\n")
		texts, m.returned = append(texts, m.returned[0]), m.returned[1:]
	}
	return texts
}

// handTo notes what the call carries, and reports false if it has been cancelled.
func (m *mailbox) handTo(c *call, texts []string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.wanted.Err() != nil {
		return false
	}
	c.carried = append(slices.Clone(texts), c.consumed)
	return true
}

// takeBack keeps what a call has carried, if it was cancelled after its result went out.
func (m *mailbox) takeBack(c *call) {
	m.mu.Lock()
	carried := c.carried
	c.carried = nil
	m.mu.Unlock()
	m.keep(carried...)
}

func (m *mailbox) keep(texts ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.returned = slices.DeleteFunc(append(m.returned, texts...), isEmpty)
	m.returned = m.returned[max(len(m.returned)-maxReturned, 0):]
}

func isEmpty(text string) bool { return text == "" }
