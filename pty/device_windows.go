package pty

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/winpipe"
)

// flushLimit is how long the last output of a closed console is waited for.
const flushLimit = 2 * time.Second

var peekNamedPipe = windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe")

// device is the server's end of a command's pseudoconsole, or of its pipe. Its
// methods are safe for concurrent use, and do nothing once it is closed.
type device struct{ *console }

// console is a pseudoconsole. A command with a pipe has one too, since Ctrl-C
// comes through a console, but nothing on that one is shown.
type console struct {
	keys     winpipe.End
	screen   winpipe.End
	output   winpipe.End // the screen, or the command's pipe
	emulated bool        // see modes

	inputMode func() uint32 // set before the first read
	hungUp    atomic.Bool   // the pseudoconsole is closing or closed
	drained   chan struct{} // closed once the output has been read to its end
	drain     func()        // closes that

	resizing sync.Mutex
	handle   windows.Handle // zero once it is closing

	peeking sync.RWMutex
	closed  bool
}

// checkDir is needed because a failed start does not say whether the directory
// or the shell was missing.
func checkDir(dir string) error {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return windows.ERROR_DIRECTORY
	}
	return errors.Unwrap(err)
}

// openDevice also returns the command's end of its pipe, if it has one, which the caller must close.
func openDevice(c Command) (ours device, theirs windows.Handle, err error) {
	keys, theirKeys, err := winpipe.Pair(0)
	if err != nil {
		return device{}, 0, err
	}
	defer windows.Close(theirKeys)
	screen, theirScreen, err := winpipe.Pair(0)
	if err != nil {
		keys.Close()
		return device{}, 0, err
	}
	defer windows.Close(theirScreen)
	ours = device{&console{keys: keys, screen: screen, output: screen, drained: make(chan struct{})}}
	ours.drain = sync.OnceFunc(func() { close(ours.drained) })
	err = windows.CreatePseudoConsole(windows.Coord{X: int16(c.Cols), Y: int16(c.Rows)}, theirKeys, theirScreen, 0, &ours.handle)
	if err == nil && c.Pipes {
		theirs, err = ours.addPipe()
	}
	if err != nil {
		ours.abandon()
		return device{}, 0, err
	}
	return ours, theirs, nil
}

func (c *console) addPipe() (theirs windows.Handle, err error) {
	pipe, theirs, err := winpipe.Pair(0)
	if err != nil {
		return 0, err
	}
	c.output = pipe
	go io.Copy(io.Discard, c.screen) //nolint:errcheck // it ends when the screen closes
	return theirs, nil
}

func (c *console) isTerminal() bool { return c.output == c.screen }

// hangUp closes the pseudoconsole. Before Windows 11 24H2 that blocks until the screen has been read.
func (c *console) hangUp() {
	c.hungUp.Store(true)
	c.resizing.Lock()
	handle := c.handle
	c.handle = 0
	c.resizing.Unlock()
	if handle != 0 {
		windows.ClosePseudoConsole(handle)
	}
}

// flush returns when all that the last process wrote can be read. A
// pseudoconsole draws its last frame only as it closes.
func (c *console) flush() {
	c.hangUp()
	if c.isTerminal() {
		select {
		case <-c.drained:
		case <-time.After(flushLimit):
		}
	}
}

// abandon is close for a device that nobody reads.
func (c *console) abandon() {
	c.screen.Close()
	c.close()
}

func (c *console) close() {
	c.keys.Close()
	c.hangUp()
	c.peeking.Lock()
	c.closed = true
	c.peeking.Unlock()
	c.screen.Close()
	c.output.Close()
}

// modes are those of a new console for a pipe. They may be a tenth of a second old.
func (c *console) modes() modes {
	mode := c.inputMode()
	return modes{lines: mode&windows.ENABLE_LINE_INPUT != 0, echo: mode&windows.ENABLE_ECHO_INPUT != 0, emulated: c.emulated}
}

func (c *console) resize(cols, rows int) {
	c.resizing.Lock()
	defer c.resizing.Unlock()
	if c.handle != 0 {
		_ = windows.ResizePseudoConsole(c.handle, windows.Coord{X: int16(cols), Y: int16(rows)}) // fails only if the console has died
	}
}

// write blocks while the console does not read, until the device closes.
func (c *console) write(keys []byte) error {
	_, err := c.keys.Write(keys)
	return err
}

// whenReadable calls f, and again each time that output arrives after f has
// returned errNoOutput. It returns f's next result.
func (c *console) whenReadable(f func() error) error {
	for {
		if err := f(); !errors.Is(err, errNoOutput) {
			return err
		}
		// A read of no bytes waits for some, and takes none.
		if _, err := c.output.Read(nil); err != nil {
			c.drain()
			return err
		}
	}
}

// readNow reads once, without waiting. It returns some bytes or an error, which
// is errNoOutput if there is nothing to read yet. Calls must not overlap.
func (c *console) readNow(buffer []byte) (int, error) {
	c.peeking.RLock()
	defer c.peeking.RUnlock()
	if c.closed {
		return 0, io.EOF
	}
	var available uint32
	if ok, _, _ := peekNamedPipe.Call(uintptr(c.output.Handle), 0, 0, 0, uintptr(unsafe.Pointer(&available)), 0); ok == 0 {
		c.drain()
		return 0, io.EOF
	}
	if available == 0 {
		return 0, errNoOutput
	}
	return c.output.Read(buffer)
}
