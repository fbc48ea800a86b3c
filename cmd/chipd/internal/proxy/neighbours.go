package proxy

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/rpc"
)

const (
	// lookInterval is how often the announcements of agents are checked for a change.
	lookInterval = 500 * time.Millisecond
	// clockGrain is more than two changes can lie apart, and yet give a folder the same time.
	clockGrain = time.Second
)

// neighbours are the other hosts, with agents in the editor's folders. It is
// safe for concurrent use; looking is taken before mu.
type neighbours struct {
	home   host.Host
	editor *editor

	looking    sync.Mutex // held while hosts are joined
	initialize object     // the editor's params, as a neighbour gets them
	seen       time.Time  // of the last announcement that was acted on
	joins      int64

	mu      sync.Mutex
	folders []string
	stale   bool                  // the folders have changed since the last look
	joined  map[string]*neighbour // by their hosts' keys; nil once closed
}

func newNeighbours(home host.Host, editor *editor) *neighbours {
	return &neighbours{home: home, editor: editor, folders: []string{home.Workspace}, joined: map[string]*neighbour{}}
}

// folder is LSP's WorkspaceFolder.
type folder struct{ URI string }

func pathsOf(folders []folder) (found []string) {
	for _, f := range folders {
		if path, ok := paths.FromURI(f.URI); ok {
			found = append(found, path)
		}
	}
	return found
}

// start takes the params with which the home host was initialized, and looks
// for neighbours until the context ends.
func (ns *neighbours) start(ctx context.Context, initialize []byte) {
	var params struct {
		Locale                string
		WorkspaceFolders      []folder
		InitializationOptions object
	}
	_ = json.Unmarshal(initialize, &params) // the home host has accepted them
	// Both would bring in chats of that host that are none of this editor's business.
	delete(params.InitializationOptions, "wake")
	delete(params.InitializationOptions, "progress")
	ns.looking.Lock()
	ns.initialize = object{
		"locale": rpc.Marshal(params.Locale), "rootUri": rpc.Marshal(ns.home.Workspace), "initializationOptions": rpc.Marshal(params.InitializationOptions),
	}
	ns.looking.Unlock()
	ns.setFolders(pathsOf(params.WorkspaceFolders), nil)
	ns.look()
	go func() {
		ticks := time.Tick(lookInterval)
		for {
			select {
			case <-ticks:
				ns.look()
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (ns *neighbours) changeFolders(raw []byte) {
	var params struct {
		Event struct{ Added, Removed []folder }
	}
	_ = json.Unmarshal(raw, &params) // a notification gets no answer
	ns.setFolders(pathsOf(params.Event.Added), pathsOf(params.Event.Removed))
}

func (ns *neighbours) setFolders(added, removed []string) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	kept := slices.DeleteFunc(slices.Clone(ns.folders), func(path string) bool { return slices.Contains(removed, path) })
	ns.folders = slices.Concat(kept, added)
	ns.stale = true
}

// look joins and leaves hosts as the announcements say, and blocks while it does.
func (ns *neighbours) look() {
	ns.looking.Lock()
	defer ns.looking.Unlock()
	ns.mu.Lock()
	folders, stale, joined := ns.folders, ns.stale, maps.Clone(ns.joined)
	ns.stale = false
	ns.mu.Unlock()
	latest := ns.home.LastAnnouncement()
	if joined == nil || !stale && latest.Equal(ns.seen) {
		return
	}
	if time.Since(latest).Abs() > clockGrain {
		ns.seen = latest
	}
	for _, found := range ns.home.Neighbours(folders...) {
		n := joined[found.Host.Key()]
		delete(joined, found.Host.Key())
		if n == nil {
			n = ns.join(found)
		}
		if n != nil {
			n.show(found.ChatIDs)
		}
	}
	for _, unwanted := range joined {
		unwanted.link.Close()
	}
}

// join returns nil for a host that cannot be joined, whose agents are told of that themselves.
func (ns *neighbours) join(found host.Neighbour) *neighbour {
	link, err := found.Connect()
	if err != nil {
		return nil
	}
	initialize := rpc.Marshal(ns.initialize)
	if link.Require(vitalFeatures(initialize)...) != nil {
		link.Close()
		return nil
	}
	ns.joins++
	n := newNeighbour(link, ns.editor, ns.joins)
	key := found.Host.Key()
	if !ns.add(key, n) {
		link.Close()
		return nil
	}
	go func() {
		n.read()
		ns.mu.Lock()
		delete(ns.joined, key)
		ns.mu.Unlock()
		n.withdraw()
	}()
	n.ask("initialize", initialize)
	return n
}

// add reports false once the neighbours are closed.
func (ns *neighbours) add(key string, n *neighbour) bool {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if ns.joined != nil {
		ns.joined[key] = n
	}
	return ns.joined != nil
}

func (ns *neighbours) all() []*neighbour {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	return slices.Collect(maps.Values(ns.joined))
}

// forward reports whether the request is about a neighbour's chat or task, and has gone there.
func (ns *neighbours) forward(request jsonrpc2.RequestMessage) bool {
	all := ns.all()
	if len(all) == 0 {
		return false
	}
	about := subjectOf(request.Params())
	return slices.ContainsFunc(all, func(n *neighbour) bool { return n.forward(request, about) })
}

func (ns *neighbours) broadcast(frame []byte) {
	for _, n := range ns.all() {
		n.post(frame)
	}
}

// addToList adds the neighbours' part to the home host's result of chips/list or task/list.
func (ns *neighbours) addToList(method string, result []byte) []byte {
	ns.look()
	all := ns.all()
	var whole map[string][]object
	if len(all) == 0 || json.Unmarshal(result, &whole) != nil {
		return result
	}
	for _, n := range all {
		for field, items := range n.list(method) {
			whole[field] = append(whole[field], items...)
		}
	}
	return rpc.Marshal(whole)
}

// close leaves all hosts, for good.
func (ns *neighbours) close() {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	for _, n := range ns.joined {
		n.link.Close()
	}
	ns.joined = nil
}
