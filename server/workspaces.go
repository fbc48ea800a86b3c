package server

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/tasks"
)

const (
	// maxClients is how many connections one workspace takes.
	maxClients = 256
	// keptInterval is the least time between two looks at the tasks that a workspace stays open for.
	keptInterval = time.Second
)

// workspace is one folder's chats and tasks, for as long as the server has them open.
type workspace struct {
	*tasks.Manager
	folder string // canonical

	storageWarning string // why nothing is stored, if so; guarded by Server.mu

	// These are guarded by workspaces.mu.
	viewers map[*view]func() // each with the end of its subscription
	entered bool             // it has been the workspace of a client that was not visiting
	linger  *time.Duration   // the longest that a viewer has asked for
	until   time.Time        // it stays open without a viewer
	timer   *time.Timer
	closing bool
}

// workspaces opens a server's workspaces, keeps each client's view of them true,
// and closes those that nobody sees any more. It is safe for concurrent use.
type workspaces struct {
	config        Config
	group         *tasks.Group
	storageFailed func(*workspace, error)

	mu     sync.Mutex
	closed *sync.Cond            // is signalled when a workspace has closed
	open   map[string]*workspace // by folder
	views  map[*view]struct{}
}

func newWorkspaces(config Config, storageFailed func(*workspace, error)) *workspaces {
	ws := &workspaces{
		config: config, group: new(tasks.Group), storageFailed: storageFailed,
		open: map[string]*workspace{}, views: map[*view]struct{}{},
	}
	ws.closed = sync.NewCond(&ws.mu)
	return ws
}

// enter gives a new view its own workspace, and the open ones in its folders. It
// blocks while that workspace is closing.
func (ws *workspaces) enter(v *view) error {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w := ws.openLocked(v.scope.Load().canonical[0])
	clients := 0
	for other := range w.viewers {
		if other.home == w {
			clients++
		}
	}
	if clients >= maxClients {
		return fmt.Errorf("%w: the workspace %s is full, with %d clients; end some of them, and try again", tasks.ErrLimit, w.folder, clients)
	}
	v.home, w.entered = w, w.entered || !v.client.Visiting
	ws.views[v] = struct{}{}
	ws.showLocked(v, w)
	ws.refreshLocked(v)
	return nil
}

// leave ends a view, with its leases.
func (ws *workspaces) leave(v *view) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	delete(ws.views, v)
	for _, w := range v.workspaces() {
		ws.hideLocked(v, w)
	}
}

func (ws *workspaces) setFolders(v *view, folders *scope) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	v.scope.Store(folders)
	ws.refreshLocked(v)
}

// add opens a workspace for the view, whether or not its folders cover that.
func (ws *workspaces) add(v *view, folder string) *workspace {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	w := ws.openLocked(folder)
	ws.showLocked(v, w)
	return w
}

// all returns the open ones, in no order.
func (ws *workspaces) all() []*workspace {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return slices.Collect(maps.Values(ws.open))
}

// openLocked returns the folder's workspace, to which the caller must give a
// viewer. It lets go of the lock while an earlier one of that folder closes.
func (ws *workspaces) openLocked(folder string) *workspace {
	for ws.open[folder] != nil && ws.open[folder].closing {
		ws.closed.Wait()
	}
	if w := ws.open[folder]; w != nil {
		return w
	}
	w := &workspace{folder: folder, viewers: map[*view]func(){}}
	config := tasks.Config{
		StateDir: ws.config.StateDir, Workspace: folder, Log: ws.config.Log,
		StorageFailed: func(err error) { ws.storageFailed(w, err) },
	}
	if ws.config.Shared {
		config.Group = ws.group
	}
	w.Manager = tasks.NewManager(config)
	ws.open[folder] = w
	for v := range ws.views {
		if v.covers(w) {
			ws.showLocked(v, w)
		}
	}
	return w
}

func (ws *workspaces) refreshLocked(v *view) {
	for _, w := range v.workspaces() {
		if w != v.home && !v.covers(w) {
			ws.hideLocked(v, w)
			v.news.chipsChanged(w)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(ws.open)) {
		if w := ws.open[folder]; !w.closing && v.covers(w) {
			ws.showLocked(v, w)
		}
	}
}

func (ws *workspaces) showLocked(v *view, w *workspace) {
	if w.viewers[v] != nil {
		return
	}
	if asked := v.client.Linger; asked != nil && (w.linger == nil || *asked > *w.linger) {
		w.linger = asked
	}
	v.setWorkspaces(append(slices.Clone(v.workspaces()), w))
	w.viewers[v] = v.news.subscribe(w)
	v.news.chipsChanged(w)
}

func (ws *workspaces) hideLocked(v *view, w *workspace) {
	v.setWorkspaces(slices.DeleteFunc(slices.Clone(v.workspaces()), func(other *workspace) bool { return other == w }))
	w.viewers[v]()
	delete(w.viewers, v)
	w.ReleaseAll(v.origin)
	if !v.client.Visiting {
		w.until = time.Now().Add(*cmp.Or(w.linger, &ws.config.Linger))
	}
	if len(w.viewers) == 0 && ws.config.Linger > 0 {
		ws.closeAfterLocked(w, time.Until(w.until))
	}
}

// endLingering has the view's workspaces close with it, unless another client sees them by then.
func (ws *workspaces) endLingering(v *view) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range v.workspaces() {
		w.until = time.Time{}
	}
}

func (ws *workspaces) closeAfterLocked(w *workspace, wait time.Duration) {
	if w.timer != nil {
		w.timer.Stop()
	}
	w.timer = time.AfterFunc(wait, func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		switch {
		case w.closing || len(w.viewers) > 0 || time.Now().Before(w.until):
		case w.Kept():
			ws.closeAfterLocked(w, max(*cmp.Or(w.linger, &ws.config.Linger), keptInterval))
		default:
			ws.beginClosingLocked(w)
		}
	})
}

func (ws *workspaces) beginClosingLocked(w *workspace) {
	w.closing = true
	if w.timer != nil {
		w.timer.Stop()
	}
	go func() {
		w.Close()
		ws.mu.Lock()
		delete(ws.open, w.folder)
		vacant := len(ws.open) == 0
		ws.closed.Broadcast()
		ws.mu.Unlock()
		if vacant && ws.config.Vacated != nil {
			ws.config.Vacated()
		}
	}()
}

// closeAll returns when all have closed.
func (ws *workspaces) closeAll() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.open {
		if !w.closing {
			ws.beginClosingLocked(w)
		}
	}
	for len(ws.open) > 0 {
		ws.closed.Wait()
	}
}

// hasTaskNear reports whether the id is taken in the workspace, or in one that
// lies above or below it. So a client never takes another's task for its own.
func (ws *workspaces) hasTaskNear(w *workspace, taskID string) bool {
	return slices.ContainsFunc(ws.all(), func(other *workspace) bool {
		return other.HasTask(taskID) && (paths.Inside(w.folder, other.folder) || paths.Inside(other.folder, w.folder))
	})
}

// Vacant reports whether no workspace is open.
func (s *Server) Vacant() bool { return len(s.workspaces.all()) == 0 }

// Busy reports whether any task is working.
func (s *Server) Busy() bool {
	return slices.ContainsFunc(s.workspaces.all(), func(w *workspace) bool { return len(w.Working()) > 0 })
}

// Nearest returns the nearest folder from the client's upwards that is the open
// workspace of an editor or an agent, and otherwise the client's own.
func (s *Server) Nearest(client Client) string {
	home, dir, nearest := homeFolder(client), paths.Canonical(client.Dir), ""
	s.workspaces.mu.Lock()
	defer s.workspaces.mu.Unlock()
	for folder, w := range s.workspaces.open {
		if w.entered && !w.closing && covers(folder, dir, home) && len(folder) > len(nearest) {
			nearest = folder
		}
	}
	if nearest == "" || nearest == dir {
		return client.Dir
	}
	return nearest
}
