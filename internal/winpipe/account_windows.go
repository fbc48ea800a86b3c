package winpipe

import (
	"fmt"
	"net"
	"sync"

	"golang.org/x/sys/windows"
)

// Account is whom a process runs as. One with an administrator's rights counts as another.
type Account struct {
	sid      string
	elevated bool
}

// CurrentAccount returns this process's. If that cannot be found out, no pipe can be made.
var CurrentAccount = sync.OnceValue(func() Account {
	token := windows.GetCurrentProcessToken()
	user, err := token.GetTokenUser()
	if err != nil {
		return Account{}
	}
	return Account{user.User.Sid.String(), token.IsElevated()}
})

// descriptor gives a pipe to the account, and lets nobody else open it.
func (a Account) descriptor() (*windows.SECURITY_DESCRIPTOR, error) {
	text := fmt.Sprintf("O:%sD:P(A;;GA;;;%[1]s)", a.sid)
	if a.elevated {
		text += "S:(ML;;NWNR;;;HI)"
	}
	return windows.SecurityDescriptorFromString(text)
}

// Owns reports whether a pipe that go-winio has dialled is the account's.
// Anyone could have made one of that name first.
func (a Account) Owns(conn net.Conn) bool {
	handle := windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
	descriptor, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := descriptor.Owner()
	return err == nil && owner != nil && owner.String() == a.sid
}
