package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Entry is a stored task.
type Entry struct {
	Folder string
	Record Record
}

// Adopt offers take each task of the chat whose server is gone; with the chat
// "", of every chat. take must Save the record, which makes it this server's,
// or Remove it. Folders for which known is true are not read.
func (s *Store) Adopt(chatID string, known func(folder string) bool, take func(Entry)) error {
	chats := []string{filepath.Join(s.workspace.chats(), digest(chatID))}
	if chatID == "" {
		chats = subfolders(s.workspace.chats())
	}
	if err := s.stayRegistered(); err != nil {
		return err
	}
	return s.workspace.exclusively(func() error {
		alive := map[string]bool{s.owner: true}
		for _, chat := range chats {
			for _, folder := range subfolders(chat) {
				if known(folder) {
					continue
				}
				record, err := s.loadOrSetAside(folder)
				if err != nil {
					continue
				}
				if _, asked := alive[record.Owner]; !asked {
					alive[record.Owner] = s.workspace.alive(record.Owner)
				}
				if alive[record.Owner] {
					continue
				}
				// The owner may have written once more before it went.
				if record, err = s.loadOrSetAside(folder); err == nil {
					take(Entry{folder, record})
				}
			}
		}
		return nil
	})
}

func (s *Store) loadOrSetAside(folder string) (Record, error) {
	record, err := load(folder)
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist), errors.Is(err, errNewer):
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
