//go:build unix

package supervisor

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"
)

// maxFiles is how many descriptors one request may bring.
const maxFiles = 4

// socket is one end of the link: a stream of bytes, with descriptors beside them.
//
// It does without package net, which is initialised after nearly every other.
// Each supervisor would then hold the memory of all their tables.
type socket struct {
	*os.File
	raw      syscall.RawConn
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
	if err := syscall.SetNonblock(fd, true); err != nil {
		syscall.Close(fd)
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "link")
	raw, err := file.SyscallConn()
	return &socket{File: file, raw: raw}, err
}

func (s *socket) Write(data []byte) (sent int, err error) {
	if len(s.outgoing) == 0 {
		return s.File.Write(data)
	}
	rights := syscall.UnixRights(s.outgoing...)
	s.outgoing = nil
	err = whenReady(s.raw.Write, func(fd int) (err error) {
		sent, err = syscall.SendmsgN(fd, data, rights, nil, 0)
		return err
	})
	if err != nil || sent == len(data) {
		return sent, err
	}
	rest, err := s.File.Write(data[sent:])
	return sent + rest, err
}

// Read must not run beside a fork, which would inherit what it receives.
func (s *socket) Read(data []byte) (n int, err error) {
	control, controlSize := make([]byte, syscall.CmsgSpace(4*maxFiles)), 0
	err = whenReady(s.raw.Read, func(fd int) (err error) {
		n, controlSize, _, _, err = syscall.Recvmsg(fd, data, control, 0)
		return err
	})
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	messages, err := syscall.ParseSocketControlMessage(control[:controlSize])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message) // nothing else is ever sent
		for _, fd := range fds {
			syscall.CloseOnExec(fd)
		}
		s.incoming = append(s.incoming, fds...)
	}
	return n, err
}

func (s *socket) closeWrite() error {
	return whenReady(s.raw.Write, func(fd int) error { return syscall.Shutdown(fd, syscall.SHUT_WR) })
}

// whenReady repeats a call, each time that await finds the socket ready, until it would not block.
func whenReady(await func(func(uintptr) bool) error, call func(fd int) error) (err error) {
	closed := await(func(fd uintptr) bool {
		err = call(int(fd))
		return !errors.Is(err, syscall.EAGAIN)
	})
	return cmp.Or(closed, err)
}
