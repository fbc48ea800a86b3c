package supervisor

import (
	"crypto/rand"
	"io"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const pipeBuffer = 64 << 10

// Pipe is the server's end of a pipe. A waiting read or write pins no thread, and Close interrupts it.
type Pipe struct {
	io.ReadWriteCloser
	Handle windows.Handle // until Close
}

// NewPipe also returns the other end, an ordinary handle, which the caller must close.
func NewPipe() (ours Pipe, theirs windows.Handle, err error) { return newPipe(0) }

// newPipe makes a named one, since anonymous pipes can only block. It has room
// for one connection, so nobody else can have made it if we can.
func newPipe(theirFlags uint32) (ours Pipe, theirs windows.Handle, err error) {
	name := windows.StringToUTF16Ptr(`\\.\pipe\chipd-` + rand.Text())
	const flags = windows.PIPE_ACCESS_DUPLEX | windows.FILE_FLAG_OVERLAPPED | windows.FILE_FLAG_FIRST_PIPE_INSTANCE
	handle, err := windows.CreateNamedPipe(name, flags, windows.PIPE_REJECT_REMOTE_CLIENTS, 1, pipeBuffer, pipeBuffer, 0, nil)
	if err != nil {
		return Pipe{}, 0, err
	}
	stream, err := winio.NewOpenFile(handle)
	if err != nil {
		windows.Close(handle)
		return Pipe{}, 0, err
	}
	theirs, err = windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, theirFlags, 0)
	if err != nil {
		stream.Close()
		return Pipe{}, 0, err
	}
	return Pipe{stream, handle}, theirs, nil
}
