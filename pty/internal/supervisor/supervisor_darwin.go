package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// withstand catches the signals; the command would inherit ignoring them.
func withstand(signals ...syscall.Signal) {
	caught := make(chan os.Signal, 1)
	for _, s := range signals {
		signal.Notify(caught, s)
	}
}

// adoptOrphans is impossible on macOS: they go to launchd, and are known by their session alone.
func adoptOrphans() bool { return false }

// confine is not needed on macOS, where a supervisor stays outside its command's sandbox.
func confine() error { return nil }

// leaveTerminal is refused to a session's leader, so a supervisor takes one order only.
func leaveTerminal(int) error { return errors.ErrUnsupported }

// settings need no comparing where no supervisor is reused.
type settings struct{}

func currentSettings() settings { return settings{} }
