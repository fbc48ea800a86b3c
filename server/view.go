package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/tasks"
)

// maxNames is how many chat ids a view remembers the workspace of, before it starts afresh.
const maxNames = 4096

// view is what one client sees of a server: its own workspace and, if the server
// is shared, those in and below its folders. It is safe for concurrent use.
//
// Workspaces may use the same chat id. To the client, that id then names the chat
// of its own workspace, or else the first that it heard of. The others are ID@FOLDER.
type view struct {
	server *Server
	client Client
	origin int
	news   *news

	home       *workspace // set once, by workspaces.enter
	homeFolder string     // the user's
	scope      atomic.Pointer[scope]
	seen       atomic.Pointer[[]*workspace] // home first; replaced under workspaces.mu

	mu        sync.Mutex
	named     map[string]*workspace // whose chat an id names
	followed  map[string]*workspace // likewise, whatever other workspaces have; see followChat
	renamedAt int64                 // a revision; a name that has changed hands must not go back
}

// scope is a client's folders, its workspace first. Nothing in it ever changes.
type scope struct{ spelled, canonical []string }

// chatRef is one chat of a server; with the id "", all those of the workspace.
type chatRef struct {
	*workspace
	id string
}

func (c chatRef) compare(other chatRef) int {
	return cmp.Or(strings.Compare(c.id, other.id), strings.Compare(c.folder, other.folder))
}

func newView(c *session, folders []string) *view {
	v := &view{
		server: c.server, client: c.client, origin: c.origin, news: c.news, homeFolder: homeFolder(c.client),
		named: map[string]*workspace{}, followed: map[string]*workspace{},
	}
	v.scope.Store(v.scopeOf(folders))
	v.seen.Store(new([]*workspace))
	return v
}

func (v *view) scopeOf(folders []string) *scope {
	s := &scope{spelled: folders}
	for _, folder := range folders {
		s.canonical = append(s.canonical, paths.Canonical(folder))
	}
	return s
}

// homeFolder is "" for a client that names none.
func homeFolder(client Client) string {
	env := parseEnvironment(client.Env)
	if home := cmp.Or(env.get("USERPROFILE"), env.get("HOME")); home != "" {
		return paths.Canonical(home)
	}
	return ""
}

// covers reports whether work in the workspace counts as work in the folder. The user's
// home folder and those above it hold unrelated projects, and cover only themselves.
func covers(folder, workspace, home string) bool {
	return folder == workspace || paths.Inside(workspace, folder) && (home == "" || !paths.Inside(home, folder))
}

func (v *view) coversFolder(workspace string) bool {
	return v.server.config.Shared &&
		slices.ContainsFunc(v.scope.Load().canonical, func(folder string) bool { return covers(folder, workspace, v.homeFolder) })
}

func (v *view) covers(w *workspace) bool { return v.coversFolder(w.folder) }

// workspaces returns the client's own first. The caller must not change the list.
func (v *view) workspaces() []*workspace { return *v.seen.Load() }

func (v *view) setWorkspaces(seen []*workspace) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(seen) < len(v.workspaces()) {
		v.renamedAt = v.server.workspaces.group.NextRevision()
		maps.DeleteFunc(v.followed, func(_ string, w *workspace) bool { return !slices.Contains(seen, w) })
	}
	v.seen.Store(&seen)
}

func (v *view) chats() (chats []chatRef) {
	for _, w := range v.workspaces() {
		for _, id := range w.ChatIDs() {
			chats = append(chats, chatRef{w, id})
		}
	}
	return chats
}

// task finds a task in the client's own workspace, or else in exactly one other. It never blocks.
func (v *view) task(id string) (*tasks.Task, error) {
	task, err := v.home.Find(id)
	if err == nil {
		return task, nil
	}
	holders := slices.DeleteFunc(slices.Clone(v.workspaces()), func(w *workspace) bool { return !w.HasTask(id) })
	switch len(holders) {
	case 0:
		return nil, err
	case 1:
		return holders[0].Find(id)
	}
	return nil, fmt.Errorf("%w: both %s and %s have a task %q; use a client in one of them", tasks.ErrWrongState, holders[0].folder, holders[1].folder, id)
}

// name returns what the client calls a chat, and the least revision to give it.
func (v *view) name(chat chatRef) (name string, leastRevision int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch holder := v.holderLocked(chat.id); {
	case holder != nil && holder.folder != chat.folder:
		return chat.id + "@" + chat.folder, v.renamedAt
	case chat.exists():
		v.giveLocked(chat)
	}
	return chat.id, v.renamedAt
}

// forget is for a chat that has been closed.
func (v *view) forget(chat chatRef) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.named[chat.id] == chat.workspace {
		delete(v.named, chat.id)
	}
}

func (c chatRef) exists() bool {
	_, exists := c.ChatTitle(c.id)
	return exists
}

// holderLocked returns the workspace whose chat the id names; nil if that is still open.
func (v *view) holderLocked(id string) *workspace {
	if id == commandChat || (chatRef{v.home, id}).exists() {
		return v.home
	}
	return v.named[id]
}

// giveLocked has the id name that chat, and tells the client of one that loses it.
func (v *view) giveLocked(chat chatRef) {
	if former := v.named[chat.id]; former != nil && former.folder != chat.folder {
		v.renamedAt = v.server.workspaces.group.NextRevision()
		v.news.chatChanged(chatRef{former, chat.id})
		v.news.chatChanged(chat)
	}
	if len(v.named) >= maxNames {
		clear(v.named)
	}
	v.named[chat.id] = chat.workspace
}

// A use says what a request does with a chat, and so whose chat it may mean.
type use int

const (
	toRead   use = iota // that of any workspace in view
	toChange            // an outside agent's in any of them; else the client's own
	asAgent             // the client's own
)

// chat returns the chat that the client means by a name, and adopts its stored
// tasks. It returns the chat even with an error, which is that of Manager.Adopt.
func (v *view) chat(ctx context.Context, name string, use use) (chatRef, error) {
	if err := v.home.Adopt(ctx, name); err != nil {
		return chatRef{v.home, name}, err
	}
	chat := v.resolve(name, use)
	if chat.workspace == v.home {
		return chat, nil
	}
	return chat, chat.Adopt(ctx, chat.id)
}

// chatToStartIn is for requests that do not need the chat's stored tasks, which are pushed
// once they can be read. A cancelled one goes on to the reply that a later cancel would get.
func (v *view) chatToStartIn(ctx context.Context, name string, use use) chatRef {
	chat, _ := v.chat(ctx, name, use)
	return chat
}

func (v *view) resolve(name string, use use) chatRef {
	v.mu.Lock()
	defer v.mu.Unlock()
	if followed := v.followed[name]; followed != nil {
		return chatRef{followed, name}
	}
	holder := v.holderLocked(name)
	for _, w := range v.workspaces()[1:] {
		if id, qualified := strings.CutSuffix(name, "@"+w.folder); qualified && id != "" {
			return chatRef{w, id}
		}
		title, exists := w.ChatTitle(name)
		if exists && (holder == nil || holder.folder == w.folder) && (use == toRead || use == toChange && title != "") {
			v.giveLocked(chatRef{w, name})
			return chatRef{w, name}
		}
	}
	if use != toRead || holder != nil {
		v.giveLocked(chatRef{v.home, name})
	}
	return chatRef{v.home, name}
}

// listed returns what a list is to cover, once its stored tasks are at hand: the
// chat with the name, or without one all chats of each workspace.
func (v *view) listed(ctx context.Context, name *string) ([]chatRef, error) {
	if name == nil {
		return v.borrowStored(ctx)
	}
	if *name == "" {
		return nil, rpc.Invalid("chatId is empty")
	}
	chat, err := v.chat(ctx, *name, toRead)
	if err == nil && !chat.exists() && v.openStored(*name) {
		chat, err = v.chat(ctx, *name, toRead)
	}
	return []chatRef{chat}, err
}

// borrowStored fails only for the client's own workspace. The others' tasks are pushed once they can be read.
func (v *view) borrowStored(ctx context.Context) (all []chatRef, err error) {
	v.openStored("")
	for _, w := range v.workspaces() {
		if failure := w.Adopt(ctx, ""); w == v.home {
			err = failure
		}
		all = append(all, chatRef{workspace: w})
	}
	return all, err
}

// openStored brings the workspaces in the client's folders into view that have
// stored tasks, in the chat or with "" in any, and reports whether there are such.
func (v *view) openStored(chatID string) (found bool) {
	if !v.server.config.Shared {
		return false
	}
	for _, folder := range tasks.StoredWorkspaces(v.server.config.StateDir, chatID) {
		if folder != v.home.folder && v.coversFolder(folder) {
			_ = v.server.workspaces.add(v, folder).Adopt(context.Background(), chatID) // see borrowStored
			found = true
		}
	}
	return found
}
