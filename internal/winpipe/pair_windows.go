package winpipe

import (
	"crypto/rand"
	"io"
	"time"
	"unsafe"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// Prefix starts the path of every pipe.
const Prefix = `\\.\pipe\`

const bufferSize = 64 << 10

// End is our end of a pipe. A waiting read or write pins no thread, and Close interrupts it.
type End struct {
	stream
	Handle windows.Handle // until Close
}

type stream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// Open takes over a handle that was opened as overlapped, even if it fails.
func Open(handle windows.Handle) (End, error) {
	file, err := winio.NewOpenFile(handle)
	if err != nil {
		windows.Close(handle)
		return End{}, err
	}
	return End{file.(stream), handle}, nil
}

// Pair returns a pipe of bytes, as os.Pipe does, whose reads could only block.
// The caller must close the other end, which is opened with the flags.
func Pair(theirFlags uint32) (ours End, theirs windows.Handle, err error) {
	path := Prefix + "chipd-" + rand.Text()
	handle, err := create(path, windows.FILE_FLAG_FIRST_PIPE_INSTANCE, windows.PIPE_TYPE_BYTE)
	if err != nil {
		return End{}, 0, err
	}
	ours, err = Open(handle)
	if err != nil {
		return End{}, 0, err
	}
	theirs, err = windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, theirFlags, 0)
	if err != nil {
		ours.Close()
		return End{}, 0, err
	}
	return ours, theirs, nil
}

// create makes an instance of a pipe, to which one client can connect.
func create(path string, flags, kind uint32) (windows.Handle, error) {
	descriptor, err := CurrentAccount().descriptor()
	if err != nil {
		return 0, err
	}
	security := &windows.SecurityAttributes{SecurityDescriptor: descriptor}
	security.Length = uint32(unsafe.Sizeof(*security))
	return windows.CreateNamedPipe(
		windows.StringToUTF16Ptr(path), flags|windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED, kind|windows.PIPE_REJECT_REMOTE_CLIENTS,
		windows.PIPE_UNLIMITED_INSTANCES, bufferSize, bufferSize, 0, security,
	)
}
