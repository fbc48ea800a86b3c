//go:build unix

package prefix

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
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
)

type object = map[string]any

// host is a connection that the host has welcomed. The packages host and client do the same for all other clients.
type host struct {
	socket *os.File
	in     *bufio.Reader
}

// connect returns nil if no host answers in time. It never starts one.
func connect(address, workspace string) *host {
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
	var env [][]byte
	for _, entry := range os.Environ() {
		env = append(env, []byte(entry))
	}
	umask := syscall.Umask(0)
	syscall.Umask(umask)

	socket := os.NewFile(uintptr(fd), address)
	h := &host{socket, bufio.NewReader(socket)}
	_ = socket.SetDeadline(time.Now().Add(hostLimit)) // a socket has deadlines
	if json.NewEncoder(socket).Encode(object{"protocol": 1, "dir": []byte(workspace), "env": env, "umask": umask}) != nil {
		return nil
	}
	var welcome struct{ Refused bool }
	if line, err := h.in.ReadBytes('\n'); err != nil || json.Unmarshal(line, &welcome) != nil || welcome.Refused {
		return nil
	}
	_ = socket.SetDeadline(time.Time{})
	return h
}

// request has its method for an id.
func request(method string, params object) string {
	body, _ := json.Marshal(object{"jsonrpc": "2.0", "id": method, "method": method, "params": params}) // it is plain data
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

// reply is that to task/run.
type reply struct {
	ID     string
	Error  struct{ Code int }
	Result struct {
		Reason, Signal string
		ExitCode       int
	}
}

// await skips all other messages. The reply is zero if the connection ends first.
func (h *host) await(id string) reply {
	for {
		var length int
		if _, err := fmt.Fscanf(h.in, "Content-Length: %d\n\n", &length); err != nil {
			return reply{}
		}
		body := make([]byte, length)
		if _, err := io.ReadFull(h.in, body); err != nil {
			return reply{}
		}
		var r reply
		if json.Unmarshal(body, &r) == nil && r.ID == id {
			return r
		}
	}
}
