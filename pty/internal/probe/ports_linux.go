package probe

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/chipd/chipd/pty/internal/proc"
)

// The columns of /proc/net/tcp, and its state of a listening socket.
const (
	tcpLocal  = 1
	tcpState  = 3
	tcpInode  = 9
	tcpListen = "0A"
)

func listeningPorts(family []proc.Process) []int {
	sockets := socketInodes(family)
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

func watchesFiles(family []proc.Process) bool {
	return slices.Contains(descriptorTargets(family), "anon_inode:inotify")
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
