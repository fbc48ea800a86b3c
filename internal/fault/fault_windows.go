package fault

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// inUseLimit is how long a file that is open elsewhere is waited for.
const inUseLimit = time.Second

var noRoom = []syscall.Errno{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}

func isShortage(errno syscall.Errno) bool {
	return errno == windows.ERROR_SHARING_VIOLATION || errno == windows.ERROR_NOT_ENOUGH_MEMORY || errno == windows.ERROR_NO_SYSTEM_RESOURCES
}

// WhileInUse renames or removes a file by calling change. Windows refuses that
// while a reader or a virus scanner has the file open, so it is repeated.
func WhileInUse(change func() error) error {
	deadline := time.Now().Add(inUseLimit)
	for pause := time.Millisecond; ; pause += time.Millisecond {
		err := change()
		inUse := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !inUse || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
