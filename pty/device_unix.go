//go:build unix

package pty

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/ptmx"
)

// fallbackPoll is how often a device is looked at when no event tells of a change.
const fallbackPoll = 5 * time.Millisecond

// device is the server's end of a command's terminal or pipe. It is
// non-blocking, so that a waiting read pins no thread and close interrupts it.
// Its methods are safe for concurrent use, and do nothing once it is closed.
type device struct {
	file *os.File
	path string // of the command's end; empty for a pipe
}

// checkDir is needed because a failed exec does not say whether the directory
// or the shell was missing.
func checkDir(dir string) error { return unix.Access(dir+"/.", unix.X_OK) }

// openDevice also returns the command's end, which the caller must close.
func openDevice(c Command) (ours device, theirs *os.File, err error) {
	if c.Pipes {
		ours.file, theirs, err = os.Pipe()
		return ours, theirs, err
	}
	ours, theirs, err = openTerminal(func(settings *unix.Termios) {
		// No job control could undo Ctrl-Z, and Ctrl-S would freeze a task behind a spinning chip.
		disableSuspend(settings)
		settings.Iflag = settings.Iflag&^unix.IXON | unix.IUTF8
	})
	if err == nil {
		ours.resize(c.Cols, c.Rows)
	}
	return ours, theirs, err
}

// openRawTerminal returns a terminal that passes on what is written to it unchanged.
func openRawTerminal() (ours device, theirs *os.File, err error) {
	return openTerminal(func(settings *unix.Termios) { settings.Oflag &^= unix.OPOST })
}

func openTerminal(adjust func(*unix.Termios)) (ours device, theirs *os.File, err error) {
	file, theirs, err := ptmx.Open()
	if err != nil {
		return device{}, nil, err
	}
	ours = device{file, theirs.Name()}
	if err := adjustSettings(int(theirs.Fd()), adjust); err != nil {
		ours.close()
		theirs.Close()
		return device{}, nil, err
	}
	return ours, theirs, nil
}

func adjustSettings(fd int, adjust func(*unix.Termios)) error {
	settings, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	adjust(settings)
	return unix.IoctlSetTermios(fd, setTermios, settings)
}

func (d device) isTerminal() bool { return d.path != "" }

func (d device) close() { d.file.Close() }

// flush has nothing to wait for: what a process has written can be read at once.
func (device) flush() {}

func (d device) isOpen() (open bool) {
	d.control(func(int) { open = true })
	return open
}

// control runs f with the descriptor, unless that is closed.
func (d device) control(f func(fd int)) {
	if conn, err := d.file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { f(int(fd)) })
	}
}

// modes are those of a new terminal for a pipe, and once it is closed.
func (d device) modes() modes {
	m := modes{lines: true, echo: true}
	d.control(func(fd int) {
		if settings, err := unix.IoctlGetTermios(fd, getTermios); err == nil {
			m = modes{lines: settings.Lflag&unix.ICANON != 0, echo: settings.Lflag&unix.ECHO != 0, eof: settings.Cc[unix.VEOF]}
		}
	})
	return m
}

func (d device) resize(cols, rows int) {
	d.control(func(fd int) {
		_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}) // fails only for a pipe, or when hung up
	})
}

// interrupt does what Ctrl-C does in line mode, and reports whether the system could.
func (d device) interrupt() (done bool) {
	d.control(func(fd int) { done = unix.IoctlSetInt(fd, unix.TIOCSIG, int(unix.SIGINT)) == nil })
	return done
}

// foreground returns the process group that has the terminal; 0 if unknown.
func (d device) foreground() (group int) {
	d.control(func(fd int) {
		if id, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil {
			group = id
		}
	})
	return group
}

// write blocks while the command does not read, until the device closes.
func (d device) write(keys []byte) error {
	_, err := d.file.Write(keys)
	return err
}

// whenReadable calls f, and again each time that output arrives after f has
// returned errNoOutput. It returns f's next result, or an error once closed.
func (d device) whenReadable(f func() error) error {
	conn, err := d.file.SyscallConn()
	if err != nil {
		return err
	}
	for {
		unwatched := conn.Read(func(uintptr) bool {
			err = f()
			return !errors.Is(err, errNoOutput)
		})
		if unwatched == nil || !d.isOpen() {
			return errors.Join(unwatched, err)
		}
		time.Sleep(fallbackPoll) // the poller has refused the descriptor, as kqueue may
		if err := f(); !errors.Is(err, errNoOutput) {
			return err
		}
	}
}

// readNow reads once, without waiting. It returns some bytes or an error, which
// is errNoOutput if there is nothing to read yet.
func (d device) readNow(buffer []byte) (n int, err error) {
	err = os.ErrClosed
	d.control(func(fd int) {
		n, err = readAvailable(fd, buffer)
		for errors.Is(err, unix.EINTR) {
			n, err = readAvailable(fd, buffer)
		}
	})
	switch {
	case errors.Is(err, unix.EAGAIN):
		return 0, errNoOutput
	case err == nil && n == 0:
		return 0, io.EOF
	}
	return n, err
}
