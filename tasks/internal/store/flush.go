package store

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"github.com/chipd/chipd/internal/fault"
)

// unflushed holds the folders that a power cut could still take changes from.
type unflushed struct {
	mu      sync.Mutex
	folders map[string]change
	count   int
}

// change is the latest to a folder.
type change struct {
	number  int
	withLog bool // the task has finished, so its log is to be flushed too
}

// change runs replace, which replaces the folder's record. A record that is on
// disk keeps a second name until its successor is, since a power cut can leave
// a new file empty.
func (u *unflushed) change(folder string, withLog bool, replace func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, waiting := u.folders[folder]; !waiting {
		_ = os.Link(filepath.Join(folder, recordName), filepath.Join(folder, flushedName)) // a new task has none
	}
	if u.folders == nil {
		u.folders = map[string]change{}
	}
	u.count++
	u.folders[folder] = change{u.count, withLog}
	return replace()
}

func (u *unflushed) all() map[string]change {
	u.mu.Lock()
	defer u.mu.Unlock()
	return maps.Clone(u.folders)
}

// markFlushed forgets a folder, unless it has changed again.
func (u *unflushed) markFlushed(folder string, flushed change) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.folders[folder] == flushed {
		delete(u.folders, folder)
		_ = os.Remove(filepath.Join(folder, flushedName)) // most have none
	}
}

// Flush returns when what was saved before the call is on disk, with the logs
// of finished tasks. After a failure that may pass, the next call tries again.
// Calls must not overlap.
func (s *Store) Flush() (failure error) {
	changes := s.unflushed.all()
	folders := map[string]bool{}
	for folder, c := range changes {
		err := flushFiles(folder, c.withLog)
		if fault.IfTransient(err) != nil {
			return err
		}
		failure = cmp.Or(failure, err)
		for dir := folder; len(dir) >= len(s.root); dir = filepath.Dir(dir) {
			folders[dir] = true
		}
	}
	for dir := range folders {
		_ = flush(dir) // not every file system can, and those keep a name with its file
	}
	for folder, c := range changes {
		s.unflushed.markFlushed(folder, c)
	}
	return failure
}

func flushFiles(folder string, withLog bool) error {
	if !withLog {
		return unlessDeleted(flush(filepath.Join(folder, recordName)))
	}
	files, err := os.ReadDir(folder)
	if err != nil {
		return unlessDeleted(err)
	}
	for _, file := range files {
		if err := unlessDeleted(flush(filepath.Join(folder, file.Name()))); err != nil {
			return err
		}
	}
	return nil
}

func flush(path string) error {
	access := os.O_RDONLY
	if runtime.GOOS == "windows" { // which flushes only what is open for writing
		access = os.O_RDWR
	}
	f, err := os.OpenFile(path, access, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

func unlessDeleted(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
