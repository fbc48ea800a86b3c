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
)

// Store is one server's access to the tasks of one workspace. Calls of
// NewFolder, Adopt and Close must not overlap.
type Store struct {
	root      string
	workspace workspace
	owner     string
	presence  *os.File // locked for as long as this server lives
	log       *slog.Logger
}

// workspace is the path of a workspace's folder in the store.
type workspace string

func (w workspace) chats() string  { return filepath.Join(string(w), "chats") }
func (w workspace) owners() string { return filepath.Join(string(w), "owners") }

// Open registers a new owner of tasks under the state folder.
func Open(stateDir, workspaceDir string, log *slog.Logger) (*Store, error) {
	root := filepath.Join(stateDir, "workspaces")
	s := &Store{root: root, workspace: workspace(filepath.Join(root, digest(workspaceDir))), owner: rand.Text(), log: log}
	var err error
	if s.presence, err = s.workspace.register(s.owner); err != nil {
		return nil, err
	}
	return s, nil
}

// stayRegistered registers again if someone has deleted the state folder, or
// other servers would take this one for dead.
func (s *Store) stayRegistered() error {
	if _, err := os.Stat(s.presence.Name()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	presence, err := s.workspace.register(s.owner)
	if err == nil {
		s.presence.Close()
		s.presence = presence
	}
	return err
}

// Close gives up this server's tasks for another to adopt.
func (s *Store) Close() {
	_ = os.Remove(s.presence.Name()) // an unlocked file means the same
	s.presence.Close()
}

// digest makes a file name of any text.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// NewFolder makes the folder for a new task of the chat.
func (s *Store) NewFolder(chatID string) (string, error) {
	if err := s.stayRegistered(); err != nil {
		return "", err
	}
	folder := filepath.Join(s.workspace.chats(), digest(chatID), rand.Text())
	err := os.MkdirAll(folder, 0o700)
	if errors.Is(err, fs.ErrNotExist) { // the chat's folder went with its last task just then
		err = os.MkdirAll(folder, 0o700)
	}
	return folder, err
}

// Disown deletes the folder's record, so that no server finds the task again,
// and leaves its log to be read until Remove.
func Disown(folder string) error {
	if err := os.Remove(filepath.Join(folder, recordName)); !errors.Is(err, fs.ErrNotExist) {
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

// subfolders lists the paths in a folder; none if it cannot be read.
func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
