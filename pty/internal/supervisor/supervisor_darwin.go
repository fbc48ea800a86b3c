package supervisor

import (
	"os"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

const orphanPoll = 200 * time.Millisecond

// Executable names the running program.
func Executable() (string, error) { return os.Executable() }

// prepare has nothing to do: macOS has no subreaper, so orphans go to launchd
// and are known by their session alone.
func prepare() error { return nil }

// alone reports whether no process of the command remains.
func alone() bool { return len(proc.Family(os.Getpid())) == 0 }

// awaitOrphans keeps the session's leader alive while the session has members.
func awaitOrphans() {
	for !alone() {
		time.Sleep(orphanPoll)
	}
}
