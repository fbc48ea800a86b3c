package store

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/tasks/internal/fault"
)

// flushAccess is what a file must be opened with to be flushed.
const flushAccess = os.O_RDWR

// tryLock opens a file or folder and locks it until it is closed. It never
// waits for the holder: the error is ErrLocked if there is one.
func tryLock(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return lockFolder(path)
	}
	return lockFile(path, windows.LOCKFILE_EXCLUSIVE_LOCK)
}

// isLocked reports whether anyone holds the lock of tryLock on a file. Calls do
// not disturb each other.
func isLocked(path string) (bool, error) {
	f, err := lockFile(path, 0)
	if errors.Is(err, ErrLocked) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return false, f.Close()
}

// lockFile leaves the file free to be renamed and removed, which os.Open would not.
func lockFile(path string, kind uint32) (*os.File, error) {
	const sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ, sharing, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	err = windows.LockFileEx(handle, kind|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &windows.Overlapped{})
	if err == nil {
		return os.NewFile(uintptr(handle), path), nil
	}
	windows.Close(handle)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return nil, ErrLocked
	}
	return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
}

// lockFolder holds a file beside the folder, which cannot itself be locked.
// Nobody else can open that file, and it goes with its holder.
func lockFolder(path string) (*os.File, error) {
	var handle windows.Handle
	err := fault.WhileInUse(func() (err error) { // access is denied for the moment that it goes
		handle, err = windows.CreateFile(windows.StringToUTF16Ptr(path+".lock"), windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
		if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return ErrLocked
		}
		if err != nil {
			return &fs.PathError{Op: "lock", Path: path, Err: err}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}
