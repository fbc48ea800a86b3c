//go:build unix

package filelock

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const exclusive, shared = syscall.LOCK_EX, syscall.LOCK_SH

// TakeFile is Take for a file that is open already. Others can still read it.
func TakeFile(file *os.File) error { return lock(file, exclusive) }

func open(path string, kind int) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := lock(file, kind); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func lock(file *os.File, kind int) error {
	err := syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrHeld
	}
	if err != nil {
		return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
	}
	return nil
}
