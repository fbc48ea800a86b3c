package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// Swap is Move for a caller that flushes the file itself, later. On a rename over
// a file ext4 first writes the new one out, which takes several times as long.
func Swap(from, to string) error {
	if unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) != nil {
		return Move(from, to)
	}
	return os.Remove(from)
}
