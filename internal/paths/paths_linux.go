package paths

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// hasNoLinks tells with one look-up that an absolute path is resolved already, whether or not
// it exists. The guard resolves a hundred for each command. False may mean that it cannot tell.
func hasNoLinks(path string) bool {
	if !strings.HasPrefix(path, "/") || strings.Contains(path, "..") {
		return false
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		unix.Close(fd)
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}
