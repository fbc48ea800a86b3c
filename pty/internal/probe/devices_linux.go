package probe

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/procfs"
	"github.com/chipd/chipd/internal/ptmx"
	"github.com/chipd/chipd/pty/internal/proc"
)

// watchMarks gives, for each kind of descriptor that tells of changes to files, how fdinfo lists a watch.
var watchMarks = map[string]string{
	"anon_inode:inotify":    "inotify wd:",
	"anon_inode:[fanotify]": "fanotify ino:",
}

// readersTakeTurns tries HasBlockedReader's question on a terminal that nobody
// reads. gVisor refuses every read of no bytes.
var readersTakeTurns = sync.OnceValue(func() bool {
	ours, theirs, err := ptmx.Open()
	if err != nil {
		return false
	}
	defer ours.Close()
	defer theirs.Close()
	return readNothing(theirs.Name()) == nil
})

// HasBlockedReader asks the terminal itself, which works for another user's
// process too. Readers take turns, so a read of no bytes that may not wait is
// refused exactly while someone else is inside a read.
func HasBlockedReader(terminal string) (blocked, known bool) {
	if proc.Portable || !readersTakeTurns() {
		return false, false
	}
	return errors.Is(readNothing(terminal), unix.EAGAIN), true
}

func readNothing(terminal string) error {
	fd, err := unix.Open(terminal, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.Read(fd, nil)
	return err
}

// terminalPath names a pseudo-terminal by its device number.
func terminalPath(device int) string { return fmt.Sprint("/dev/pts/", unix.Minor(uint64(device))) }

// watchesFiles looks for a watch, since Node keeps its descriptor after the last one.
func watchesFiles(pid int) bool {
	return !proc.Portable && slices.ContainsFunc(procfs.NumberedEntries(fmt.Sprintf("/proc/%d/fd", pid)), func(fd int) bool {
		mark := watchMarks[procfs.Target(pid, fd)]
		if mark == "" {
			return false
		}
		info, err := os.Open(fmt.Sprintf("/proc/%d/fdinfo/%d", pid, fd))
		if err != nil {
			return false
		}
		defer info.Close()
		start, _ := io.ReadAll(io.LimitReader(info, 256)) // a failed read shows no watch
		return strings.Contains(string(start), mark)
	})
}
