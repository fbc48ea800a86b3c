package relay

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

// maxReturned is how many texts of cancelled calls wait for the next result.
// Past it the oldest goes; the host still has its task's log.
const maxReturned = 16

// lastCommitLimit is how long the end waits for a result that is being written.
const lastCommitLimit = 5 * time.Second

// mailbox does for each tool result what an editor does for a prompt: prepare,
// send, commit. One result has the turn at a time, so none repeats another.
type mailbox struct {
	chatID string
	host   *upstream

	turn        chan struct{} // holds a token while a result has it
	uncommitted []string      // ids of tasks that were sent; guarded by the turn

	mu       sync.Mutex
	returned []string // texts that the host counts as delivered, but the agent never took
}

func newMailbox(chatID string, host *upstream) *mailbox {
	return &mailbox{chatID: chatID, host: host, turn: make(chan struct{}, 1)}
}

// deliver calls send with the chat's mail, which may be "", and commits it if
// that worked. For a cancelled call it sends and commits nothing.
func (m *mailbox) deliver(ctx context.Context, c *call, send func(mail string) error) error {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	prepared := m.prepare(ctx)
	mail, wanted := m.load(c, prepared)
	if !wanted {
		return nil
	}
	if err := send(mail); err != nil {
		return err
	}
	m.uncommitted = append(m.uncommitted, prepared.TaskIDs...)
	m.commit(ctx)
	return nil
}

// prepare gives nothing if the host is gone; the next host has it all.
func (m *mailbox) prepare(ctx context.Context) (prepared wire.Prepared) {
	if !m.commit(ctx) || m.host.call(ctx, "attachments/prepare", wire.PrepareParams{ChatID: m.chatID}, &prepared) != nil {
		return wire.Prepared{}
	}
	return prepared
}

// commit reports whether the host knows of all that was sent.
func (m *mailbox) commit(ctx context.Context) bool {
	if len(m.uncommitted) > 0 && m.host.call(ctx, "attachments/commit", wire.ChatTasks{ChatID: m.chatID, TaskIDs: m.uncommitted}, nil) != nil {
		return false
	}
	m.uncommitted = nil
	return true
}

// load hands the mail to the call, unless that has been cancelled.
func (m *mailbox) load(c *call, prepared wire.Prepared) (mail string, wanted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.wanted.Err() != nil {
		m.keep(c.consumed)
		return "", false
	}
	texts := slices.DeleteFunc(slices.Concat(m.returned, []string{prepared.Text, strings.Join(prepared.Notices, "\n")}), isEmpty)
	m.returned, c.carried = nil, slices.Concat(texts, []string{c.consumed})
	return strings.Join(texts, "\n\n"), true
}

// takeBack keeps what a call has carried, if it was cancelled after its result went out.
func (m *mailbox) takeBack(c *call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.keep(c.carried...)
	c.carried = nil
}

// keep needs m.mu.
func (m *mailbox) keep(texts ...string) {
	m.returned = slices.DeleteFunc(append(m.returned, texts...), isEmpty)
	m.returned = m.returned[max(len(m.returned)-maxReturned, 0):]
}

// close takes the turn for good.
func (m *mailbox) close() {
	select {
	case m.turn <- struct{}{}:
	case <-time.After(lastCommitLimit):
	}
}

func isEmpty(text string) bool { return text == "" }
