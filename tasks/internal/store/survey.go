package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// unreadableLife is how long a folder without a readable record is kept: one that
// was set aside, or that a crash left half made or half deleted.
const unreadableLife = 7 * 24 * time.Hour

// Usage is a stored task with the space that it takes.
type Usage struct {
	Entry
	Size int64
}

// Survey measures the tasks of all workspaces and servers. On the way it sets
// damaged records aside and deletes old folders without one. It leaves out the texts of the
// records, and records of a newer format. It stops early if the context ends.
func (s *Store) Survey(ctx context.Context) []Usage {
	var all []Usage
	for _, folder := range s.taskFolders() {
		if ctx.Err() != nil {
			return nil
		}
		record, err := s.loadOrSetAside(folder)
		switch {
		case err == nil:
			size, _ := measure(folder)
			record.dropTexts()
			all = append(all, Usage{Entry{folder, record}, size})
		case errors.Is(err, fs.ErrNotExist):
			removeIfOld(folder)
		}
	}
	return all
}

// taskFolders lists those of all workspaces. What cannot be read now is left
// to the next survey.
func (s *Store) taskFolders() (all []string) {
	workspaces, _ := subfolders(s.root)
	for _, dir := range workspaces {
		all = append(all, workspace(dir).taskFolders()...)
	}
	return all
}

func (r *Record) dropTexts() {
	r.Command, r.Intent = "", ""
	if r.Outcome != nil {
		r.Outcome.LastLines = nil
	}
}

func removeIfOld(folder string) {
	if info, err := os.Stat(folder); err == nil && time.Since(info.ModTime()) > unreadableLife {
		_ = Remove(folder) // the next survey tries again
	}
}

// WorkspaceOf is the same for the folders of all tasks of one workspace.
func WorkspaceOf(folder string) string { return filepath.Dir(filepath.Dir(filepath.Dir(folder))) }

// IfAbandoned runs f if no live server owns the task, and keeps any from
// adopting it meanwhile.
func IfAbandoned(folder string, f func()) {
	w := workspace(WorkspaceOf(folder))
	_ = w.exclusively(func() error { // a task that cannot be locked is left alone
		record, err := load(folder)
		if err != nil {
			return err
		}
		dead, err := w.isDead(record.Owner)
		if dead {
			f()
		}
		return err
	})
}
