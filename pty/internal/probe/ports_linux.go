package probe

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

// The columns of /proc/net/tcp, and its state of a listening socket.
const (
	tcpLocal  = 1
	tcpState  = 3
	tcpInode  = 9
	tcpListen = "0A"
)

// portCache spares a server whose sockets stay the same most reads of the
// machine's table, which cost in proportion to its memory and its connections.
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
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path) // there is no tcp6 without IPv6
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			if len(row) <= tcpInode || row[tcpState] != tcpListen || !sockets[row[tcpInode]] {
				continue
			}
			_, hex, _ := strings.Cut(row[tcpLocal], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				ports = append(ports, int(port))
			}
		}
	}
	return ports
}

func socketInodes(family []proc.Process) map[string]bool {
	inodes := map[string]bool{}
	for _, target := range descriptorTargets(family) {
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			inodes[strings.TrimSuffix(inode, "]")] = true
		}
	}
	return inodes
}

func descriptorTargets(family []proc.Process) (targets []string) {
	for _, p := range family {
		for _, fd := range proc.NumberedEntries(fmt.Sprintf("/proc/%d/fd", p.PID)) {
			targets = append(targets, descriptorTarget(p.PID, fd))
		}
	}
	return targets
}

// descriptorTarget names what a descriptor refers to; "" if it was closed.
func descriptorTarget(pid, fd int) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", pid, fd))
	return target
}
