// Package store keeps task records on disk, a folder for each, and decides
// which of several servers owns them. docs/storage.md describes the format.
package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/chipd/chipd/internal/fault"
)

// Store is one server's access to the tasks of one workspace. It is safe for
// concurrent use, unless a method says otherwise, and never waits for a file lock.
type Store struct {
	root      string
	folder    string // the workspace's own
	workspace workspace
	owner     string
	log       *slog.Logger
	unflushed unflushed
	claims    map[string]*os.File // locked chat folders, by path; Adopt's alone

	registering sync.Mutex
	presence    *os.File // the owner's file, locked; nil while it cannot be made
}

// workspace is the path of a workspace's folder in the store.
type workspace string

func (w workspace) chats() string         { return filepath.Join(string(w), "chats") }
func (w workspace) chat(id string) string { return filepath.Join(w.chats(), digest(id)) }
func (w workspace) owners() string        { return filepath.Join(string(w), "owners") }

// Open registers a new owner of tasks under the state folder. The store is
// usable even with an error: it reads what it can, and tries again at each write.
func Open(stateDir, workspaceDir string, log *slog.Logger) (*Store, error) {
	root := filepath.Join(stateDir, "workspaces")
	s := &Store{
		root: root, folder: workspaceDir, workspace: workspace(filepath.Join(root, digest(workspaceDir))), owner: rand.Text(), log: log,
		claims: map[string]*os.File{},
	}
	s.workspace.removeDeadOwners()
	return s, s.stayRegistered()
}

// stayRegistered registers again if someone has deleted the state folder, or
// other servers would take this one for dead.
func (s *Store) stayRegistered() error {
	s.registering.Lock()
	defer s.registering.Unlock()
	if _, err := os.Stat(s.workspace.ownerFile(s.owner)); err == nil {
		return nil
	}
	presence, err := s.workspace.register(s.owner)
	if err != nil {
		return err
	}
	if s.presence != nil {
		s.presence.Close()
	}
	s.presence = presence
	s.workspace.name(s.folder)
	return nil
}

// Close flushes, and gives up this server's tasks for another to adopt. No other
// call may be under way, or follow.
func (s *Store) Close() {
	if err := s.Flush(); err != nil {
		s.log.Warn("the last changes to tasks may not be on disk", "cause", err)
	}
	for _, claim := range s.claims {
		claim.Close()
	}
	if s.presence != nil {
		_ = os.Remove(s.workspace.ownerFile(s.owner)) // an unlocked file means the same
		s.presence.Close()
	}
}

// digest makes a file name of any text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// NewFolder makes the folder for a new task of the chat. It returns the path
// even with an error, for a later Save to try again.
func (s *Store) NewFolder(chatID string) (string, error) {
	folder := filepath.Join(s.workspace.chat(chatID), rand.Text())
	return folder, makeFolder(folder)
}

func makeFolder(folder string) error {
	err := os.MkdirAll(folder, 0o700)
	if errors.Is(err, fs.ErrNotExist) { // the chat's folder went with its last task just then
		err = os.MkdirAll(folder, 0o700)
	}
	return err
}

// Disown deletes the folder's record, so that no server finds the task again,
// and leaves its log to be read until Remove.
func Disown(folder string) error {
	err := fault.WhileInUse(func() error { return os.Remove(filepath.Join(folder, recordName)) })
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Remove deletes a task's folder, and its chat's if that is then empty.
func Remove(folder string) error {
	err := errors.Join(Disown(folder), os.RemoveAll(folder))
	_ = os.Remove(filepath.Dir(folder)) // fails while the chat has other tasks
	return err
}

// subfolders lists the folders in a folder. One that is missing or closed to us
// has none; the error is one that may pass.
func subfolders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, fault.IfTransient(err)
}
