package bridge

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// maxAddress is what every system allows a socket's path.
const maxAddress = 103

// socket lies in the state folder, where no sandboxed command can put another in its place.
type socket struct {
	net.Listener
	address string
	folder  *os.File // a long path goes through its descriptor
}

func listen(stateDir string) (_ *socket, err error) {
	dir := filepath.Join(stateDir, "bridges")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &socket{}
	if s.folder, err = os.Open(dir); err != nil {
		return nil, err
	}
	name := rand.Text()[:8]
	if runtime.GOOS == "linux" && len(filepath.Join(dir, name)) > maxAddress {
		dir = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), s.folder.Fd())
	}
	removeDead(dir)
	s.address = filepath.Join(dir, name)
	if s.Listener, err = net.Listen("unix", s.address); err != nil {
		s.folder.Close()
		return nil, err
	}
	return s, nil
}

// removeDead removes the sockets of bridges that were killed.
func removeDead(dir string) {
	entries, _ := os.ReadDir(dir) // listening then fails too
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		conn, err := net.Dial("unix", path)
		if err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			os.Remove(path)
		}
	}
}

func (s *socket) remove() {
	s.Close()
	s.folder.Close()
}
