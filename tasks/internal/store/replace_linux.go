package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// replace moves a file over another in one step. It swaps them where it can,
// because on a rename over a file ext4 first writes the new one out, which
// takes several times as long as all the rest of a save.
func replace(from, to string) error {
	if unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(from, to)
	}
	return os.Remove(from)
}
