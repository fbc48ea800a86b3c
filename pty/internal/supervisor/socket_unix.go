//go:build unix

package supervisor

import (
	"io"
	"net"
	"os"
	"syscall"
)

// maxFiles is how many descriptors one request may bring.
const maxFiles = 4

// socket is one end of the link: a stream of bytes, with descriptors beside them.
type socket struct {
	*net.UnixConn
	outgoing []int // go with the next write
	incoming []int // came with the reads so far
}

// socketPair returns our end, and the other one's descriptor.
func socketPair() (ours *socket, theirs int, err error) {
	// Another supervisor must not inherit these, or they would not close with the server.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, 0, err
	}
	ours, err = newSocket(fds[0])
	if err != nil {
		syscall.Close(fds[1])
		return nil, 0, err
	}
	return ours, fds[1], nil
}

// newSocket takes the descriptor over, even if it fails.
func newSocket(fd int) (*socket, error) {
	file := os.NewFile(uintptr(fd), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &socket{UnixConn: conn.(*net.UnixConn)}, nil
}

func (s *socket) Write(data []byte) (int, error) {
	if len(s.outgoing) == 0 {
		return s.UnixConn.Write(data)
	}
	rights := syscall.UnixRights(s.outgoing...)
	s.outgoing = nil
	sent, _, err := s.WriteMsgUnix(data, rights, nil)
	if err != nil || sent == len(data) {
		return sent, err
	}
	rest, err := s.UnixConn.Write(data[sent:])
	return sent + rest, err
}

func (s *socket) Read(data []byte) (int, error) {
	control := make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, controlSize, _, _, err := s.ReadMsgUnix(data, control)
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlSize])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message) // nothing else is ever sent
		s.incoming = append(s.incoming, fds...)
	}
	return n, err
}
