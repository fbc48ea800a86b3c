// Package fault tells a file that cannot be read just now from one that is lost,
// and names a full disk, alike on every system.
package fault

import (
	"errors"
	"slices"
	"syscall"
)

// IfTransient returns the error if trying again later may work, as when the
// process is out of descriptors, and nil for any other.
func IfTransient(err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if ok && (errno.Temporary() || isShortage(errno)) {
		return err
	}
	return nil
}

// IsFullDisk reports whether a write failed for lack of room, on the disk or within the user's limits.
func IsFullDisk(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && slices.Contains(noRoom, errno)
}
