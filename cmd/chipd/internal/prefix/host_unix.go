//go:build unix

package prefix

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"syscall"
	"time"
)

const (
	// hostLimit is how long a command waits for a host that is frozen.
	hostLimit = 2 * time.Second
	// maxAddress is what every system allows a socket's path.
	maxAddress = 103
	// maxAnswer is more than a welcome or the reply to task/run takes, apart from an error's message.
	maxAnswer = 8 << 10
)

// connect returns nil if it cannot greet a host. It never starts one. The
// packages host and client do the same for all other clients.
func (s session) connect() *os.File {
	socket := dial(s.host)
	if socket == nil {
		return nil
	}
	umask := syscall.Umask(0)
	syscall.Umask(umask)
	// As notifications these get no reply, and a client that has none to initialize is sent no chips.
	opening := fmt.Appendf(nil, `{"protocol":1,"dir":%s,"env":%s,"umask":%d}`+"\n%s%s",
		jsonBytes([]byte(s.workspace)), jsonList(os.Environ(), jsonBytes), umask,
		frame(`"method":"initialize","params":{}`), frame(`"method":"chat/follow","params":{"chatId":%s}`, jsonString([]byte(s.chatID))))

	_ = socket.SetDeadline(time.Now().Add(hostLimit)) // a socket has deadlines
	if _, err := socket.Write(opening); err != nil {
		return nil
	}
	return socket
}

// isWelcome waits for the answer to connect. A command must not be sent before that:
// a host that is frozen would run it later, after it had been run without that host.
func isWelcome(socket *os.File) bool {
	welcome := readUntil(socket, "}\n")
	return welcome != nil && field(welcome, "refused") != "true" && socket.SetDeadline(time.Time{}) == nil
}

func dial(address string) *os.File {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil
	}
	syscall.CloseOnExec(fd)
	if len(address) > maxAddress {
		if target, err := os.Readlink(address); err == nil {
			address = target
		} else if folder, err := os.Open(path.Dir(address)); err == nil {
			defer folder.Close()
			address = fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), path.Base(address))
		}
	}
	if syscall.SetNonblock(fd, true) != nil || syscall.Connect(fd, &syscall.SockaddrUnix{Name: address}) != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), address)
}

// frame returns the JSON-RPC message with the given members.
func frame(members string, values ...any) []byte {
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0",`+members+"}", values...)
	return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

// readUntil returns the one message that the host is sending, or nil if the connection ends first.
func readUntil(socket *os.File, ending string) []byte {
	for buffer, size := make([]byte, maxAnswer), 0; ; {
		n, err := socket.Read(buffer[size:])
		if size += n; size == maxAnswer || bytes.Contains(buffer[:size], []byte(ending)) {
			return buffer[:size]
		}
		if err != nil {
			return nil
		}
	}
}
