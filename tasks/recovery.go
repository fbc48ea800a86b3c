package tasks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chipd/chipd/tasks/internal/store"
)

const (
	// peerInterval is how often the other servers of the workspace are checked on.
	peerInterval = 500 * time.Millisecond
	// lockPatience is how long requests wait for another server to leave the
	// store's lock. Only a frozen one takes that long.
	lockPatience = 5 * time.Second
	lockPoll     = 10 * time.Millisecond
)

// allChats stands for every chat where one is named.
const allChats = ""

// recovery follows the orphans, the stored tasks of servers that are gone. Those
// of a chat that a client has named are adopted. The rest are borrowed once a
// client has listed all chats: they show, but stay free for the window that they belong to.
type recovery struct {
	manager *Manager
	store   *store.Store

	mu sync.Mutex
	// followed has the named chats, and allChats once that is. The value is the
	// store's Peers when their orphans were last taken; "" if they never were.
	followed map[string]string
	// The store's lock has been found taken from the one time to the other.
	lockedSince, lockedUntil time.Time
}

// Adopt makes the chat's stored tasks this manager's if their servers are gone,
// now and as others go. With "" it takes no ownership, and only makes those of
// all chats readable.
//
// It reads the disk, and may wait for another server for five seconds. An error
// is the context's, or says that tasks may be missing until a later call works.
func (m *Manager) Adopt(ctx context.Context, chatID string) error {
	for {
		retry, err := m.recovery.follow(ctx, chatID)
		if !retry {
			return err
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryAdopt is for the methods that have no way to fail.
func (m *Manager) tryAdopt(chatID string) { _ = m.Adopt(context.Background(), chatID) }

// own adopts a borrowed task, and fails if another server has been quicker.
func (t *Task) own() error {
	if ownership := t.state.Load().ownership; ownership != borrowed && ownership != ceded {
		return nil
	}
	if err := t.manager.Adopt(context.Background(), t.chatID); err != nil {
		return err
	}
	if t.state.Load().ownership != owned {
		return fmt.Errorf("%w: %q has passed to another server", ErrNoSuchTask, t.id)
	}
	return nil
}

// follow takes the chat's orphans now, and says whether to try again for the lock.
func (r *recovery) follow(ctx context.Context, chatID string) (retry bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.followed[chatID]; !known {
		r.makeRoom()
		r.followed[chatID] = ""
	}
	err = r.catchUp(ctx, chatID, r.store.Peers())
	switch {
	case err == nil || ctx.Err() != nil:
		return false, err
	case errors.Is(err, store.ErrLocked) && time.Since(r.lockedSince) < lockPatience:
		return true, nil
	case r.followed[chatID] != "":
		return false, nil // what it had is here, and what has come since can wait
	default:
		return false, fmt.Errorf("%w: the stored tasks cannot be read just now: %w", ErrLimit, err)
	}
}

// makeRoom stops following the chats without tasks, once there are too many. It needs r.mu.
func (r *recovery) makeRoom() {
	if len(r.followed) >= maxChats {
		maps.DeleteFunc(r.followed, func(chatID, _ string) bool {
			return chatID != allChats && len(r.manager.registry.tasksOf(chatID)) == 0
		})
	}
}

func (r *recovery) stopFollowing(chatID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.followed, chatID)
}

// watchPeers takes the orphans of servers as they go, until the context ends.
func (r *recovery) watchPeers(ctx context.Context) {
	ticker := time.NewTicker(peerInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r.catchUpAll(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func (r *recovery) catchUpAll(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	peers := r.store.Peers()
	// allChats sorts first and so comes last, when what is to be adopted has been.
	for _, chatID := range slices.Backward(slices.Sorted(maps.Keys(r.followed))) {
		_ = r.catchUp(ctx, chatID, peers) // the next round tries again
	}
}

// catchUp looks for the chat's orphans if the peers have changed. It needs r.mu.
func (r *recovery) catchUp(ctx context.Context, chatID, peers string) (err error) {
	if r.followed[chatID] == peers {
		return nil
	}
	if chatID == allChats {
		err = r.borrowAll(ctx)
	} else {
		err = r.adoptChat(ctx, chatID)
	}
	if err == nil {
		r.followed[chatID] = peers
		r.manager.registry.closeRepeatedProblems(r.manager.registry.all()...)
	}
	return err
}

func (r *recovery) adoptChat(ctx context.Context, chatID string) error {
	known := indexTasks(r.manager.registry.tasksOf(chatID))
	err := r.store.Adopt(ctx, chatID, known.owns, func(orphan store.Entry) (stored bool) {
		t := known.refresh(r.manager, orphan)
		if t == nil {
			return store.Remove(orphan.Folder) == nil
		}
		r.lockedUntil = time.Time{}
		t.update(func(s *state) { s.ownership = owned })
		return !r.manager.storage.isUnsaved(t)
	})
	if errors.Is(err, store.ErrLocked) {
		r.noteLocked()
	}
	if err != nil {
		return err
	}
	known.cedeRest()
	r.manager.retention.trim(chatID)
	return nil
}

// noteLocked needs r.mu. While the lock is wanted it is tried at each peerInterval,
// so after a longer pause it has a new holder.
func (r *recovery) noteLocked() {
	now := time.Now()
	if now.Sub(r.lockedUntil) > lockPatience {
		r.lockedSince = now
	}
	r.lockedUntil = now
}

func (r *recovery) borrowAll(ctx context.Context) error {
	known := indexTasks(r.manager.registry.all())
	orphans, err := r.store.Orphans(ctx, known.owns)
	if err != nil {
		return err
	}
	for _, orphan := range orphans {
		known.refresh(r.manager, orphan)
	}
	known.cedeRest()
	return nil
}
