package filelock

import (
	"errors"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/fault"
)

const exclusive, shared = windows.LOCKFILE_EXCLUSIVE_LOCK, 0

// TakeFile is Take for a file that is open already. Others can still read it,
// since the lock starts far beyond its end.
func TakeFile(file *os.File) error { return lock(file, exclusive, &windows.Overlapped{OffsetHigh: 1}) }

// open leaves the file free to be renamed and removed, which os.Open would not.
func open(path string, kind uint32) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openFolder(path)
	}
	const sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, sharing, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(handle), path)
	if err := lock(file, kind, &windows.Overlapped{}); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func lock(file *os.File, kind uint32, from *windows.Overlapped) error {
	err := windows.LockFileEx(windows.Handle(file.Fd()), kind|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 0, math.MaxInt32, from)
	return lockError(file.Name(), err)
}

// openFolder holds a file beside the folder, which cannot itself be locked.
// Nobody else can open that file, and it goes with its holder.
func openFolder(path string) (*os.File, error) {
	var handle windows.Handle
	err := fault.WhileInUse(func() (err error) { // access is denied for the moment that it goes
		name := windows.StringToUTF16Ptr(path + ".lock")
		handle, err = windows.CreateFile(name, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
		return lockError(path, err)
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

func lockError(path string, err error) error {
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		err = ErrHeld
	}
	if err != nil {
		return &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return nil
}
