// Package filelock has the locks by which chipd's processes take turns, and tell
// whether another still lives. A lock lasts until its file is closed, and so
// ends with its process.
package filelock

import (
	"errors"
	"os"
	"time"
)

// ErrHeld says that the lock is taken.
var ErrHeld = errors.New("another chipd holds the lock")

// Take opens a folder or an empty file, which must exist, and locks it. It never
// waits: the error is ErrHeld if another has the lock.
func Take(path string) (*os.File, error) { return open(path, exclusive) }

// Await is Take, but waits up to the limit for the holder to let go.
func Await(path string, limit time.Duration) (*os.File, error) {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; ; pause += time.Millisecond {
		file, err := Take(path)
		if !errors.Is(err, ErrHeld) || time.Now().After(deadline) {
			return file, err
		}
		time.Sleep(pause)
	}
}

// Probe returns ErrHeld if anyone has the file's lock, nil if nobody has, and
// else why that is not known. Probes do not disturb each other.
func Probe(path string) error {
	file, err := open(path, shared)
	if err != nil {
		return err
	}
	return file.Close()
}

// Held reports whether someone is known to have the file's lock.
func Held(path string) bool { return errors.Is(Probe(path), ErrHeld) }
