package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// locked opens a file or folder and locks it until it is closed.
func locked(path string, flag, how int) (*os.File, error) {
	f, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), how); err != nil {
		f.Close()
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return f, nil
}

// exclusively runs f while no other server registers, adopts or sweeps here.
func (w workspace) exclusively(f func() error) error {
	lock, err := locked(string(w), os.O_RDONLY, syscall.LOCK_EX)
	if err != nil {
		return err
	}
	defer lock.Close()
	return f()
}

// register creates and locks the owner's file, and removes those of the dead.
func (w workspace) register(owner string) (presence *os.File, err error) {
	if err := os.MkdirAll(w.owners(), 0o700); err != nil {
		return nil, err
	}
	err = w.exclusively(func() error {
		for _, other := range w.ownerNames() {
			if !w.alive(other) {
				_ = os.Remove(filepath.Join(w.owners(), other)) // only tidying
			}
		}
		presence, err = locked(filepath.Join(w.owners(), owner), os.O_CREATE|os.O_RDWR, syscall.LOCK_EX)
		return err
	})
	return presence, err
}

func (w workspace) ownerNames() []string {
	entries, _ := os.ReadDir(w.owners()) // without the folder there are none
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// alive reports whether the owner still runs. In doubt it does, so that its
// tasks are left alone.
func (w workspace) alive(owner string) bool {
	f, err := locked(filepath.Join(w.owners(), owner), os.O_RDONLY, syscall.LOCK_SH|syscall.LOCK_NB)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	f.Close()
	return false
}

func isOwnerName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, "/\x00")
}

// Peers returns a text that changes whenever another server of the workspace
// has come or gone, and so whenever there may be new tasks to adopt.
func (s *Store) Peers() string {
	var peers []string
	// The time tells of a server that came and left between two calls.
	if info, err := os.Stat(s.workspace.owners()); err == nil {
		peers = append(peers, info.ModTime().String())
	}
	for _, owner := range s.workspace.ownerNames() {
		if owner != s.owner {
			peers = append(peers, owner, strconv.FormatBool(s.workspace.alive(owner)))
		}
	}
	return strings.Join(peers, " ")
}
