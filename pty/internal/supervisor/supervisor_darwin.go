package supervisor

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

const orphanPoll = 200 * time.Millisecond

// Executable names the running program.
func Executable() (string, error) { return os.Executable() }

// withstand catches the signals; the command would inherit ignoring them.
func withstand(signals ...syscall.Signal) {
	caught := make(chan os.Signal, 1)
	for _, s := range signals {
		signal.Notify(caught, s)
	}
}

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
