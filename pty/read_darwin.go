package pty

import (
	"bytes"

	"golang.org/x/sys/unix"
)

// echoedEOF is how XNU shows the end-of-file key, which Linux does not show.
var echoedEOF = []byte("^D\b\b")

// readAvailable reads from a descriptor that does not block.
func readAvailable(fd int, p []byte) (int, error) {
	for {
		n, err := unix.Read(fd, p)
		if n <= 0 || !bytes.Contains(p[:n], echoedEOF) {
			return n, err
		}
		if rest := bytes.ReplaceAll(p[:n], echoedEOF, nil); len(rest) > 0 {
			return copy(p, rest), nil
		}
	}
}
