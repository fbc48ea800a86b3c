package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/internal/filelock"
)

// Entry is a stored task.
type Entry struct {
	Folder string
	Record Record
}

// Orphans returns the tasks of all chats whose servers are gone, and takes none
// of them. It does not read the folders for which skip is true. An error is the
// context's, or one that may pass.
func (s *Store) Orphans(ctx context.Context, skip func(folder string) bool) ([]Entry, error) {
	chats, err := subfolders(s.workspace.chats())
	if err != nil {
		return nil, err
	}
	var all []Entry
	for _, chat := range chats {
		orphans, err := s.orphansIn(ctx, chat, skip)
		if err != nil {
			return nil, err
		}
		all = append(all, orphans...)
	}
	return all, nil
}

// Adopt offers take each orphan of the chat, and no other server gets the same.
// take must Save the record or Remove it, and report whether that worked. Adopt
// needs the workspace's lock only if there are orphans, and then fails with
// ErrLocked rather than wait. Calls must not overlap.
func (s *Store) Adopt(ctx context.Context, chatID string, skip func(folder string) bool, take func(Entry) (stored bool)) error {
	chat := s.workspace.chat(chatID)
	orphans, err := s.orphansIn(ctx, chat, skip)
	if err != nil || len(orphans) == 0 {
		return err
	}
	_ = s.stayRegistered() // if this fails, so does Save
	return s.workspace.exclusively(func() error {
		orphans, err := s.orphansIn(ctx, chat, skip) // another server may have been quicker
		if err != nil {
			return err
		}
		claim, err := s.claim(chat)
		if err != nil {
			return fault.IfTransient(err) // if it is locked, the tasks are another's
		}
		allStored := true
		for _, orphan := range orphans {
			if !take(orphan) {
				allStored = false
			}
		}
		s.endClaim(claim, allStored)
		s.tellPeers()
		return nil
	})
}

// claim locks a chat's folder, unless this server has kept that lock. The lock
// stands in for the owner's name in records that cannot be written.
func (s *Store) claim(chat string) (*os.File, error) {
	if kept, ok := s.claims[chat]; ok {
		return kept, nil
	}
	return filelock.Take(chat)
}

// endClaim keeps the lock until Close, unless the records now name their owner.
func (s *Store) endClaim(claim *os.File, allStored bool) {
	if !allStored || s.claims[claim.Name()] != nil {
		s.claims[claim.Name()] = claim
		return
	}
	claim.Close()
}

func (s *Store) orphansIn(ctx context.Context, chat string, skip func(folder string) bool) ([]Entry, error) {
	folders, err := subfolders(chat)
	if err != nil {
		return nil, err
	}
	var orphans []Entry
	dead := map[string]bool{s.owner: false}
	for _, folder := range folders {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if skip(folder) {
			continue
		}
		record, err := s.loadOrphan(folder, dead)
		if fault.IfTransient(err) != nil {
			return nil, err
		}
		if err == nil {
			orphans = append(orphans, Entry{folder, record})
		}
	}
	return orphans, nil
}

var errOwned = errors.New("its server lives")

// loadOrphan notes in dead what it has found out about an owner.
func (s *Store) loadOrphan(folder string, dead map[string]bool) (Record, error) {
	record, err := s.loadOrSetAside(folder)
	if err != nil {
		return Record{}, err
	}
	if _, asked := dead[record.Owner]; !asked {
		dead[record.Owner], err = s.workspace.isDead(record.Owner)
		if err != nil {
			return Record{}, err
		}
		return s.loadOrphan(folder, dead) // the owner may have written once more before it went
	}
	if !dead[record.Owner] {
		return Record{}, errOwned
	}
	return record, nil
}

func (s *Store) loadOrSetAside(folder string) (Record, error) {
	record, err := load(folder)
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, errNewer), fault.IfTransient(err) != nil:
	case errors.Is(err, errDamaged):
		aside := filepath.Join(folder, damagedName)
		s.log.Warn("a stored task is damaged and was set aside", "file", aside, "cause", errors.Join(err, os.Rename(filepath.Join(folder, recordName), aside)))
	default:
		s.log.Warn("a stored task cannot be read and was passed over", "cause", err)
	}
	return record, err
}

// Touch records that the folder's task still works, for LastWritten.
func Touch(folder string) {
	_ = os.Chtimes(filepath.Join(folder, recordName), time.Time{}, time.Now()) // a failed save has been reported
}

// LastWritten returns when any of the task's files last changed.
func (e Entry) LastWritten() time.Time {
	_, at := measure(e.Folder)
	return at
}

// measure returns the size of a folder's files and their latest change.
func measure(folder string) (size int64, changed time.Time) {
	entries, _ := os.ReadDir(folder) // it may be deleted at any time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
			if info.ModTime().After(changed) {
				changed = info.ModTime()
			}
		}
	}
	return size, changed
}
