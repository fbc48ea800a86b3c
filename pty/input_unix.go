//go:build unix

package pty

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/proc"
)

// lineEnds are the keys after which the kernel's unfinished line is empty:
// Return in both forms, Ctrl-C, Ctrl-D and Ctrl-U.
const lineEnds = "\n\r\x03\x04\x15"

// press blocks while the command does not read, until the terminal closes.
func (k *keyboard) press(next keys) {
	for rest := next.text; rest != ""; {
		var piece []byte
		piece, rest = k.nextPiece(rest)
		if k.device.write(piece) != nil {
			return
		}
		if k.lineLength == maxLine && rest != "" && strings.IndexByte(lineEnds, rest[0]) < 0 {
			k.handOverLine()
		}
	}
	if next.eof {
		modes := k.device.modes()
		eof := []byte{modes.eof}
		if k.lineLength > 0 && modes.lines {
			eof = append(eof, modes.eof) // the first only hands over the unfinished line
		}
		k.lineLength = 0
		_ = k.device.write(eof) // fails only once nobody could read it
	}
}

// nextPiece takes what can be written next. In line mode it ends where the
// kernel would cut a line, and may be empty.
func (k *keyboard) nextPiece(text string) (piece []byte, rest string) {
	n := min(len(text), maxLine)
	if !k.device.modes().lines {
		k.lineLength = 0
		return []byte(text[:n]), text[n:]
	}
	for i, key := range []byte(text[:n]) {
		switch {
		case strings.IndexByte(lineEnds, key) >= 0:
			k.lineLength = 0
		case k.lineLength == maxLine:
			return []byte(text[:i]), text[i:]
		default:
			k.lineLength++
		}
	}
	return []byte(text[:n]), text[n:]
}

// handOverLine lets the command read the unfinished line, which makes room for
// its rest. On Linux the end-of-file key does that. XNU keeps that key in the
// input, where a reader of single bytes would take it for the end.
func (k *keyboard) handOverLine() {
	k.lineLength = 0
	if proc.Portable {
		k.device.drainLine()
		return
	}
	_ = k.device.write([]byte{k.device.modes().eof}) // the next write fails too
}

// drainLine turns line mode off until the command has read all its input, or the device closes.
func (d device) drainLine() {
	theirs, err := unix.Open(d.path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(theirs)
	var ours unix.Termios
	err = adjustSettings(theirs, func(settings *unix.Termios) {
		settings.Lflag &^= unix.ICANON
		ours = *settings
	})
	for unread := true; err == nil && unread && d.isOpen(); {
		time.Sleep(fallbackPoll)
		unread, err = hasUnreadInput(theirs)
	}
	_ = adjustSettings(theirs, func(settings *unix.Termios) { // fails only once it is hung up
		if settings.Lflag == ours.Lflag { // else the command has chosen its own modes since
			settings.Lflag |= unix.ICANON
		}
	})
}

// hasUnreadInput polls before it counts: Linux passes keys on some time after
// their write, and a poll that finds none waits for that.
func hasUnreadInput(terminal int) (bool, error) {
	polled := []unix.PollFd{{Fd: int32(terminal), Events: unix.POLLIN}}
	_, _ = unix.Poll(polled, 0) // macOS cannot poll a terminal, and there the count is exact
	count, err := unix.IoctlGetInt(terminal, unreadBytes)
	return count > 0 || polled[0].Revents&unix.POLLIN != 0, err
}
