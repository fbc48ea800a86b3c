package pane

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/wire"
)

// rejoinPause is how often to look for a new host. None is started then, since a person may have stopped the last.
const rejoinPause = time.Second

// board has the latest chips of whichever host runs. It is safe for concurrent use.
type board struct {
	changed chan struct{} // holds one signal at most

	mu      sync.Mutex
	server  *client.Client
	chats   map[string]wire.Chat
	trouble error // why there is no host
}

func newBoard() *board { return &board{changed: make(chan struct{}, 1)} }

// start joins the host, and goes on following hosts until the context ends.
func (b *board) start(ctx context.Context, config Config) error {
	server, err := b.connect(ctx, config, config.Host.Join)
	if err != nil {
		return err
	}
	go func() {
		for ctx.Err() == nil {
			if err == nil {
				select {
				case <-server.Lost():
				case <-ctx.Done():
				}
				server.Close()
				err = host.ErrNoHost
			}
			b.update(func() { b.chats, b.trouble = nil, fmt.Errorf("%w; chips show again with the next", err) })
			time.Sleep(rejoinPause)
			server, err = b.connect(ctx, config, config.Host.Connect)
		}
	}()
	return nil
}

func (b *board) connect(ctx context.Context, config Config, reach func(context.Context, host.Guest) (*host.Link, error)) (*client.Client, error) {
	link, err := reach(ctx, config.Guest)
	if err != nil {
		return nil, err
	}
	b.update(func() { b.chats = map[string]wire.Chat{} })
	server, err := client.Open(ctx, link.ForProgram(), client.Config{Workspace: config.Guest.Dir, Locale: config.Locale, OnChips: b.put})
	if err != nil {
		return nil, err
	}
	var list wire.ChatList
	if err := server.Call(ctx, "chips/list", wire.ListParams{}, &list); err != nil {
		server.Close()
		return nil, err
	}
	for _, chat := range list.Chats {
		b.put(chat)
	}
	b.update(func() { b.server, b.trouble = server, nil })
	return server, nil
}

// put keeps a chat without chips too, for its revision.
func (b *board) put(chat wire.Chat) {
	b.update(func() {
		if b.chats != nil && chat.Revision >= b.chats[chat.ChatID].Revision {
			b.chats[chat.ChatID] = chat
		}
	})
}

func (b *board) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// latest returns the chats that have chips, in a steady order.
func (b *board) latest() (chats []wire.Chat, trouble error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	chats = slices.SortedFunc(maps.Values(b.chats), func(a, b wire.Chat) int { return cmp.Compare(a.ChatID, b.ChatID) })
	return slices.DeleteFunc(chats, func(chat wire.Chat) bool { return len(chat.Chips) == 0 }), b.trouble
}

func (b *board) call(ctx context.Context, method string, params any) error {
	b.mu.Lock()
	server := b.server
	b.mu.Unlock()
	return server.Call(ctx, method, params, nil)
}
