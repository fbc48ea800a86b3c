package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/internal/filelock"
)

// ErrLocked says that another server is adopting or sweeping just now.
var ErrLocked = filelock.ErrHeld

// exclusively runs f while no other server adopts or sweeps here. It does not
// wait for its turn, but fails with ErrLocked.
func (w workspace) exclusively(f func() error) error {
	lock, err := filelock.Take(string(w))
	if err != nil {
		return err
	}
	defer lock.Close()
	return f()
}

func (w workspace) ownerFile(owner string) string { return filepath.Join(w.owners(), owner) }

// register creates the owner's file, locked. It is locked before it gets its
// name, so nobody can take the owner for dead in between.
func (w workspace) register(owner string) (presence *os.File, err error) {
	if err := os.MkdirAll(w.owners(), 0o700); err != nil {
		return nil, err
	}
	draft := filepath.Join(string(w), owner)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return nil, err
	}
	presence, err = filelock.Take(draft)
	if err != nil {
		return nil, err
	}
	if err := os.Rename(draft, w.ownerFile(owner)); err != nil {
		presence.Close()
		return nil, err
	}
	return presence, nil
}

// removeDeadOwners only tidies, so it may fail.
func (w workspace) removeDeadOwners() {
	_ = w.exclusively(func() error {
		for _, owner := range w.ownerNames() {
			if dead, _ := w.isDead(owner); dead {
				_ = os.Remove(w.ownerFile(owner))
			}
		}
		return nil
	})
}

func (w workspace) ownerNames() []string {
	entries, _ := os.ReadDir(w.owners()) // without the folder there are none
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// isDead reports whether the owner is known to be gone. In doubt it is not, so
// that its tasks are left alone; the error is one that may pass.
func (w workspace) isDead(owner string) (bool, error) {
	err := filelock.Probe(w.ownerFile(owner))
	return err == nil || errors.Is(err, fs.ErrNotExist), fault.IfTransient(err)
}

func isOwnerName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, "/\x00")
}

// Peers returns a text, never empty, that changes whenever another server of
// the workspace has come, gone or adopted tasks, and so whenever the orphans
// may be others.
func (s *Store) Peers() string {
	peers := []string{"peers"}
	// The time tells of a server that came and left between two calls, or adopted.
	if info, err := os.Stat(s.workspace.owners()); err == nil {
		peers = append(peers, info.ModTime().String())
	}
	for _, owner := range s.workspace.ownerNames() {
		if owner != s.owner {
			dead, _ := s.workspace.isDead(owner) // the text changes again once the doubt has passed
			peers = append(peers, owner, strconv.FormatBool(dead))
		}
	}
	return strings.Join(peers, " ")
}

// tellPeers changes what Peers returns for the others.
func (s *Store) tellPeers() {
	_ = os.Chtimes(s.workspace.owners(), time.Time{}, time.Now()) // else they notice when they try to adopt
}
