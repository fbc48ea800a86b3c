//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// flushAccess is what a file must be opened with to be flushed.
const flushAccess = os.O_RDONLY

// tryLock opens a file or folder and locks it until it is closed. It never
// waits: the error is ErrLocked if another holds the lock.
func tryLock(path string) (*os.File, error) { return flock(path, syscall.LOCK_EX) }

// isLocked reports whether anyone holds the lock of tryLock. Calls do not
// disturb each other.
func isLocked(path string) (bool, error) {
	f, err := flock(path, syscall.LOCK_SH)
	if errors.Is(err, ErrLocked) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return false, f.Close()
}

func flock(path string, how int) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if err == nil {
		return f, nil
	}
	f.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrLocked
	}
	return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
}
