package probe

import (
	"maps"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/procfs"
	"github.com/chipd/chipd/pty/internal/proc"
)

// portCache spares a server whose sockets stay the same most reads of the
// machine's table of listeners.
type portCache struct {
	sockets map[string]bool
	ports   []int
	readAt  time.Time
}

func (c *portCache) of(family []proc.Process) []int {
	const maxAge = 5 * time.Second // a socket may begin to listen long after it was made
	sockets := socketInodes(family)
	if len(c.ports) == 0 || !maps.Equal(sockets, c.sockets) || time.Since(c.readAt) > maxAge {
		*c = portCache{sockets, listeningPorts(sockets), time.Now()}
	}
	return c.ports
}

func listeningPorts(sockets map[string]bool) []int {
	if len(sockets) == 0 {
		return nil
	}
	var ports []int
	for _, listener := range procfs.Listeners() {
		if sockets[listener.Inode] {
			ports = append(ports, listener.Port)
		}
	}
	return ports
}

func socketInodes(family []proc.Process) map[string]bool {
	inodes := map[string]bool{}
	for _, p := range family {
		for _, target := range procfs.Descriptors(p.PID) {
			if inode, ok := strings.CutPrefix(target, "socket:["); ok {
				inodes[strings.TrimSuffix(inode, "]")] = true
			}
		}
	}
	return inodes
}
