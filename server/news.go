package server

import (
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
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
	changed   map[chatRef]struct{}
	reviewAll bool // every chat is to be looked at for wakes and progress
	noWakes   bool
	problems  bool     // they may have changed
	warnings  []string // at most one of each kind
}

func (n *news) note(change func()) {
	n.mu.Lock()
	change()
	n.mu.Unlock()
	n.session.conn.NoteNews()
}

// begin takes whether the reply to initialize was written. A client that asked for none is told nothing.
func (n *news) begin(written bool) { n.note(func() { n.begun, n.reviewAll = written, true }) }

func (n *news) review()             { n.note(func() { n.reviewAll = true }) }
func (n *news) problemsChanged()    { n.note(func() { n.problems = true }) }
func (n *news) stopWaking()         { n.note(func() { n.noWakes = true }) }
func (n *news) warn(message string) { n.note(func() { n.warnings = append(n.warnings, message) }) }

// subscribe has a workspace's changes noted, until the returned function is called.
func (n *news) subscribe(w *workspace) (unsubscribe func()) {
	stopChips := w.Subscribe(func(chatID string) { n.chatChanged(chatRef{w, chatID}) })
	stopProblems := w.SubscribeToProblems(n.problemsChanged)
	n.problemsChanged()
	return func() {
		stopChips()
		stopProblems()
		n.problemsChanged()
	}
}

// chipsChanged is for a workspace that has come into view, or gone out of it.
func (n *news) chipsChanged(w *workspace) {
	for _, chatID := range w.ChatIDs() {
		if len(w.Chat(chatID).Chips) > 0 {
			n.chatChanged(chatRef{w, chatID})
		}
	}
}

func (n *news) chatChanged(chat chatRef) {
	n.note(func() {
		if n.changed == nil {
			n.changed = map[chatRef]struct{}{}
		}
		n.changed[chat] = struct{}{}
	})
}

// fetch returns the frames that tell it. It runs on the connection's writer.
func (n *news) fetch() (frames [][]byte) {
	n.mu.Lock()
	if !n.begun {
		n.mu.Unlock()
		return nil
	}
	changed, reviewAll, warnings, noWakes := slices.SortedFunc(maps.Keys(n.changed), chatRef.compare), n.reviewAll, n.warnings, n.noWakes
	problems := n.problems
	n.changed, n.reviewAll, n.warnings, n.problems = nil, false, nil, false
	n.mu.Unlock()

	c := n.session
	for _, message := range warnings {
		frames = append(frames, rpc.Notification(protocol.MethodWindowShowMessage, lsp(protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: message})))
	}
	for _, chat := range changed {
		frames = append(frames, rpc.Notification("chips/didChange", n.chat(chat)))
	}
	if problems && c.settings.diagnostics {
		var open []tasks.Problem
		for _, w := range c.view.workspaces() {
			open = append(open, w.OpenProblems()...)
		}
		byFile := groupByFile(open)
		frames = append(frames, n.sent.framesTo(byFile)...)
		n.sent = byFile
	}
	if reviewAll && (c.settings.progress || c.settings.wake) {
		changed = c.view.chats()
	}
	for _, chat := range changed {
		if reviewAll && c.settings.progress {
			n.chat(chat)
		}
		if c.settings.wake && !noWakes && chat.workspace == c.view.home {
			frames = append(frames, n.wakes(chat.id)...)
		}
	}
	return append(frames, n.progress.frames(c.conn)...)
}

// chat words a chat's chips, and keeps LSP progress in step with them. One that
// has gone out of view has none.
func (n *news) chat(ref chatRef) wire.Chat {
	c := n.session
	chips := tasks.Chat{ID: ref.id}
	if slices.Contains(c.view.workspaces(), ref.workspace) {
		chips = ref.Chat(ref.id)
	}
	chat := c.wordChat(ref.workspace, chips)
	if c.settings.progress {
		n.progress.follow(chat)
	}
	return chat
}

// wakes claims those of this client's tasks, and of tasks whose client cannot.
func (n *news) wakes(chatID string) [][]byte {
	c := n.session
	ids := c.view.home.ClaimWakes(chatID, func(origin int) bool { return origin == c.origin || !c.server.wakes(origin) })
	if len(ids) == 0 {
		return nil
	}
	return [][]byte{rpc.Notification("chat/wake", wire.ChatTasks{ChatID: chatID, TaskIDs: ids})}
}
