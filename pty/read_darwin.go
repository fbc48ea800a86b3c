package pty

import "golang.org/x/sys/unix"

// readAvailable reads from a descriptor that does not block.
func readAvailable(fd int, p []byte) (int, error) { return unix.Read(fd, p) }
