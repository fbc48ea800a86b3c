package system

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// consolePoll is how often to look for what Windows sends no signal for.
const consolePoll = 250 * time.Millisecond

// A console prints escape codes as they are, until it is told otherwise.
func init() {
	for _, handle := range []windows.Handle{windows.Stdout, windows.Stderr} {
		var mode uint32
		if windows.GetConsoleMode(handle, &mode) == nil {
			_ = windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) // only the legacy console refuses
		}
	}
}

// NotifyResize sends to the channel whenever this process's console changes its
// size. Its goroutine lasts as long as the console.
func NotifyResize(resized chan<- os.Signal) {
	const sigwinch = syscall.Signal(28)
	go func() {
		cols, rows, err := term.GetSize(int(windows.Stdout))
		for err == nil {
			time.Sleep(consolePoll)
			oldCols, oldRows := cols, rows
			cols, rows, err = term.GetSize(int(windows.Stdout))
			if cols != oldCols || rows != oldRows {
				resized <- sigwinch
			}
		}
	}()
}

// StdoutClosed never closes: on Windows only the next write shows that a pipe's reader has gone.
func StdoutClosed() <-chan struct{} { return nil }

// HideTyping turns a console's echo off, and returns nil for any other file.
// A read that has begun keeps the mode that it began with.
func HideTyping(terminal *os.File) (restore func()) {
	handle := windows.Handle(terminal.Fd())
	var mode uint32
	if windows.GetConsoleMode(handle, &mode) != nil {
		return nil
	}
	_ = windows.SetConsoleMode(handle, mode&^windows.ENABLE_ECHO_INPUT) // both fail only if the console is gone
	return func() { _ = windows.SetConsoleMode(handle, mode) }
}

// TypedAhead is zero: a console holds keys, and shows them only when they are read.
func TypedAhead(*os.File) int { return 0 }
