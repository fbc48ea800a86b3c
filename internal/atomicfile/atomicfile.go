// Package atomicfile replaces files so that a reader sees all of the old content
// or all of the new, also after a crash or on a full disk.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/chipd/chipd/internal/fault"
	"github.com/chipd/chipd/internal/filelock"
	"github.com/chipd/chipd/internal/paths"
)

// turnLimit is how long Update waits for another one.
const turnLimit = 5 * time.Second

// Move renames a file, over any that has the new name.
func Move(from, to string) error {
	return fault.WhileInUse(func() error { return os.Rename(from, to) })
}

// Write makes or replaces the file, and returns once its content is on the disk.
// If it fails, the file is as it was. A link at the path is replaced, not followed.
func Write(path string, data []byte, mode fs.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := cmp.Or(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return Move(draft.Name(), path)
}

// Update replaces a file that a person may also keep, with what change makes of
// its content. It follows links and keeps the mode. A missing file counts as
// empty, and is made private, as are its missing folders. Updates in one folder
// take turns, also between processes, so none is lost.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	path = paths.Canonical(path)
	turn, err := filelock.Await(filepath.Dir(path), turnLimit)
	if err != nil {
		return err
	}
	defer turn.Close()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 {
		return fmt.Errorf("%s is read-only", path)
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	return Write(path, data, mode)
}
