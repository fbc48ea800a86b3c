package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/Microsoft/go-winio"

	"github.com/chipd/chipd/internal/winpipe"
)

// SocketPath is the name of the pipe.
func (h Host) SocketPath() string {
	return winpipe.Prefix + "chipd-" + h.Key
}

// dial fails with ErrNoHost if nobody listens.
func (h Host) dial() (socket, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	conn, err := winio.DialPipeContext(ctx, h.SocketPath())    // anonymously, so that a stranger's pipe cannot act as us
	if errors.Is(err, context.DeadlineExceeded) && h.lives() { // else it is closing
		return nil, h.errFrozen()
	}
	if err != nil {
		return nil, ErrNoHost
	}
	link, halves := conn.(socket)
	if !halves || !winpipe.CurrentAccount().Owns(conn) {
		conn.Close()
		return nil, fmt.Errorf("the pipe %s is not that of a host of this user", h.SocketPath())
	}
	return deadlines{link}, nil
}

// deadlines gives go-winio's timeouts the error that a socket's have.
type deadlines struct{ socket }

func (d deadlines) Read(p []byte) (int, error) {
	n, err := d.socket.Read(p)
	if errors.Is(err, winio.ErrTimeout) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func (h Host) listen() (net.Listener, error) { return winpipe.Listen(h.SocketPath()) }

// checkClient has nothing to refuse: only this user can open the pipe.
func checkClient(net.Conn) error { return nil }

// socketFolders is empty, since pipes are in no folder.
func socketFolders() []string { return nil }

// CheckSocketFolder has nothing to check.
func CheckSocketFolder() error { return nil }
