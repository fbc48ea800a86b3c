package server

import (
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// news is what a client has not been told yet. It holds which chats changed,
// not how: one name for each, however long the client does not read.
type news struct {
	session  *session
	progress progress
	sent     diagnostics // only fetch uses it

	mu        sync.Mutex
	begun     bool // the reply to initialize is out
	changed   map[string]struct{}
	reviewAll bool // every chat is to be looked at for wakes and progress
	noWakes   bool
	problems  bool     // they have changed, and the client wants them
	warnings  []string // at most one of each kind
}

func (n *news) note(change func()) {
	n.mu.Lock()
	change()
	n.mu.Unlock()
	n.session.conn.NoteNews()
}

func (n *news) begin()              { n.note(func() { n.begun, n.reviewAll = true, true }) }
func (n *news) review()             { n.note(func() { n.reviewAll = true }) }
func (n *news) problemsChanged()    { n.note(func() { n.problems = true }) }
func (n *news) stopWaking()         { n.note(func() { n.noWakes = true }) }
func (n *news) warn(message string) { n.note(func() { n.warnings = append(n.warnings, message) }) }

// subscribe has the manager's changes noted, until the returned function is called.
func (n *news) subscribe(m *tasks.Manager, withProblems bool) (unsubscribe func()) {
	stopChips := m.Subscribe(n.chatChanged)
	if !withProblems {
		return stopChips
	}
	stopProblems := m.SubscribeToProblems(n.problemsChanged)
	n.problemsChanged()
	return func() {
		stopChips()
		stopProblems()
	}
}

func (n *news) chatChanged(chatID string) {
	n.note(func() {
		if n.changed == nil {
			n.changed = map[string]struct{}{}
		}
		n.changed[chatID] = struct{}{}
	})
}

// fetch returns the frames that tell it. It runs on the connection's writer.
func (n *news) fetch() (frames [][]byte) {
	n.mu.Lock()
	if !n.begun {
		n.mu.Unlock()
		return nil
	}
	changed, reviewAll, warnings, noWakes := slices.Sorted(maps.Keys(n.changed)), n.reviewAll, n.warnings, n.noWakes
	problems := n.problems
	n.changed, n.reviewAll, n.warnings, n.problems = nil, false, nil, false
	n.mu.Unlock()

	c := n.session
	for _, message := range warnings {
		frames = append(frames, rpc.Notification(protocol.MethodWindowShowMessage, lsp(protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: message})))
	}
	for _, chatID := range changed {
		frames = append(frames, rpc.Notification("chips/didChange", n.chat(chatID)))
	}
	if problems {
		open := groupByFile(c.manager.OpenProblems())
		frames = append(frames, n.sent.framesTo(open)...)
		n.sent = open
	}
	if reviewAll {
		changed = c.manager.ChatIDs()
	}
	for _, chatID := range changed {
		if reviewAll && c.settings.progress {
			n.chat(chatID)
		}
		if c.settings.wake && !noWakes {
			frames = append(frames, n.wakes(chatID)...)
		}
	}
	return append(frames, n.progress.frames(c.conn)...)
}

// chat words a chat's chips, and keeps LSP progress in step with them.
func (n *news) chat(chatID string) wire.Chat {
	c := n.session
	chat := reply.Chat(c.manager.Chat(chatID), c.settings.language)
	if c.settings.progress {
		n.progress.follow(chat)
	}
	return chat
}

// wakes claims those of this client's tasks, and of tasks whose client cannot.
func (n *news) wakes(chatID string) [][]byte {
	c := n.session
	ids := c.manager.ClaimWakes(chatID, func(origin int) bool { return origin == c.origin || !c.server.wakes(origin) })
	if len(ids) == 0 {
		return nil
	}
	return [][]byte{rpc.Notification("chat/wake", wire.ChatTasks{ChatID: chatID, TaskIDs: ids})}
}
