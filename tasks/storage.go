package tasks

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/tasks/internal/store"
)

// flushDelay is how long saves gather before they are flushed to the disk, and
// the pause before those that failed are tried again.
const flushDelay = 400 * time.Millisecond

// storage keeps the records of the tasks that this server owns in step with
// their states. While the disk fails, tasks carry on from memory.
type storage struct {
	store    *store.Store
	failed   func(error)
	warned   sync.Once
	flushDue chan struct{}
	closed   atomic.Bool

	mu      sync.Mutex
	unsaved map[*Task]struct{} // whose last save failed
}

func newStorage(disk *store.Store, failed func(error)) *storage {
	return &storage{store: disk, failed: failed, flushDue: make(chan struct{}, 1), unsaved: map[*Task]struct{}{}}
}

// warn reports the first failure to store; nil is none.
func (s *storage) warn(err error) {
	if err != nil {
		s.warned.Do(func() { s.failed(err) })
	}
}

// newFolder returns a path even if it could not be made.
func (s *storage) newFolder(chatID string) string {
	folder, err := s.store.NewFolder(chatID)
	s.warn(err)
	return folder
}

// save writes the task's record, if it is to have one. It needs t.changing.
func (s *storage) save(t *Task, current *state) {
	if current.ownership != owned || !current.listed() || s.closed.Load() {
		return
	}
	err := s.store.Save(t.folder, current.record(t.chatTitle))
	if err != nil && (current.delivery.delivered || current.delivery.chip == chipRemoved) {
		// The old record would bring the result back, and a full disk still deletes.
		_ = store.Disown(t.folder)
	}
	if current.finished() {
		err = errors.Join(err, t.output.persist())
	}
	s.warn(err)
	s.setUnsaved(t, err != nil)
	notify(s.flushDue)
}

func (s *storage) setUnsaved(t *Task, unsaved bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if unsaved {
		s.unsaved[t] = struct{}{}
	} else {
		delete(s.unsaved, t)
	}
}

func (s *storage) isUnsaved(t *Task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, unsaved := s.unsaved[t]
	return unsaved
}

// retry saves again what has failed, in a random order, until one fails again.
func (s *storage) retry() {
	s.mu.Lock()
	tasks := slices.Collect(maps.Keys(s.unsaved))
	s.mu.Unlock()
	for _, t := range tasks {
		t.changing.Lock()
		s.save(t, t.state.Load())
		t.changing.Unlock()
		if s.isUnsaved(t) {
			return
		}
	}
}

// flushRegularly makes saves last through a power cut, until the context ends.
func (s *storage) flushRegularly(ctx context.Context) {
	for {
		select {
		case <-s.flushDue:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(flushDelay):
		case <-ctx.Done():
			return
		}
		s.retry()
		if err := s.store.Flush(); err != nil {
			s.warn(err)
			notify(s.flushDue)
		}
	}
}

// close comes after flushRegularly has returned.
func (s *storage) close() {
	s.retry()
	s.closed.Store(true)
	s.store.Close()
}

// deleteRecord keeps any server from finding the task again. Its log can be read
// until deleteFiles. Both leave a task alone that this server does not own.
func (t *Task) deleteRecord() {
	s := t.update(func(s *state) {
		if s.ownership == owned {
			s.ownership = deleted
		}
	})
	t.manager.storage.setUnsaved(t, false)
	if s.ownership == deleted {
		t.manager.storage.warn(store.Disown(t.folder))
	}
}

// deleteFiles is for a task that takes no more output.
func (t *Task) deleteFiles() {
	t.deleteRecord()
	if t.state.Load().ownership == deleted {
		t.manager.storage.warn(store.Remove(t.folder))
	}
}
