// Package fault tells a file that cannot be read just now from one that is lost.
package fault

import (
	"errors"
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
