//go:build unix

package system

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detach keeps the keys and the hang-up of this process's terminal from the command.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// UntilToldToEnd returns a context that ends when the process is asked to. From
// then on a write to a closed pipe fails, and does not kill the process.
func UntilToldToEnd() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // caught, since commands would inherit ignoring it
	return signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
}

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }

// NotifyResize sends to the channel whenever this process's terminal changes its size.
func NotifyResize(resized chan<- os.Signal) { signal.Notify(resized, syscall.SIGWINCH) }

// StdoutClosed tells when the reader of a pipe has gone, which a write would
// show only once there is something to write. Its goroutine lasts until then.
func StdoutClosed() <-chan struct{} {
	closed := make(chan struct{})
	go func() {
		stdout := []unix.PollFd{{Fd: int32(unix.Stdout)}}
		for {
			if _, err := unix.Poll(stdout, -1); !errors.Is(err, unix.EINTR) {
				break
			}
		}
		if stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			close(closed)
		}
	}()
	return closed
}

// HideTyping turns a terminal's echo off, and returns nil for any other file.
// Turning it on again drops a half-typed line.
func HideTyping(terminal *os.File) (restore func()) {
	fd := int(terminal.Fd())
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil
	}
	hidden := *modes
	hidden.Lflag = hidden.Lflag&^unix.ECHO | unix.ECHONL
	_ = unix.IoctlSetTermios(fd, setTermios, &hidden) // both fail only if the terminal is gone
	return func() { _ = unix.IoctlSetTermios(fd, setTermiosAndFlush, modes) }
}

// TypedAhead returns how many bytes of whole lines wait in a terminal.
func TypedAhead(terminal *os.File) int {
	waiting, _ := unix.IoctlGetInt(int(terminal.Fd()), unreadBytes) // zero if the terminal is gone
	return waiting
}

// Umask returns this process's. No other goroutine may be making a file.
func Umask() *int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return &mask
}
