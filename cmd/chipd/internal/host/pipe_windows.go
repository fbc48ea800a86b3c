package host

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

const pipeBuffer = 64 << 10

// account is whom this process runs as. One with an administrator's rights counts as another.
type account struct {
	sid      string
	elevated bool
}

var currentAccount = sync.OnceValue(func() account {
	token := windows.GetCurrentProcessToken()
	user, err := token.GetTokenUser()
	if err != nil {
		return account{} // with which no pipe can be made
	}
	return account{user.User.Sid.String(), token.IsElevated()}
})

// scope tells apart the hosts of one state folder that must not share clients.
func scope() []string { return []string{fmt.Sprint(currentAccount())} }

// descriptor gives a pipe to the account, and lets nobody else open it.
func (a account) descriptor() string {
	text := fmt.Sprintf("O:%sD:P(A;;GA;;;%[1]s)", a.sid)
	if a.elevated {
		text += "S:(ML;;NWNR;;;HI)"
	}
	return text
}

func (h Host) socketPath() string { return `\\.\pipe\chipd-` + h.Key() }

// dial fails with ErrNoHost if nobody listens.
func (h Host) dial() (stream, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	conn, err := winio.DialPipeContext(ctx, h.socketPath())                       // anonymously, so that a stranger's pipe cannot act as us
	if errors.Is(err, context.DeadlineExceeded) && system.IsLocked(h.pidPath()) { // else it is closing
		return nil, h.errFrozen()
	}
	if err != nil {
		return nil, ErrNoHost
	}
	link, halves := conn.(stream)
	if !halves || !ownedBy(conn, currentAccount()) {
		conn.Close()
		return nil, fmt.Errorf("the pipe %s is not that of a host of this user", h.socketPath())
	}
	return link, nil
}

// ownedBy is needed because anyone could have made a pipe of that name first.
func ownedBy(conn net.Conn, user account) bool {
	handle := windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
	descriptor, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	return err == nil && owner != nil && owner.String() == user.sid
}

// listen refuses clients on other machines. Only a pipe of messages can close its writing half.
func (h Host) listen() (net.Listener, error) {
	return winio.ListenPipe(h.socketPath(), &winio.PipeConfig{
		SecurityDescriptor: currentAccount().descriptor(), MessageMode: true, InputBufferSize: pipeBuffer, OutputBufferSize: pipeBuffer,
	})
}

// checkClient has nothing to refuse: only this user can open the pipe.
func checkClient(net.Conn) error { return nil }

// Folders returns those that hold the hosts' sockets. Pipes are in none.
func Folders() []string { return nil }
