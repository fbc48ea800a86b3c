package procfs

import (
	"os"
	"strconv"
	"strings"
)

// Listener is a TCP socket that listens.
type Listener struct {
	Port  int
	Inode string
}

// Listeners reads the whole machine's table, at a cost in proportion to its memory and its connections.
func Listeners() (found []Listener) {
	const address, state, inode, listening = 1, 3, 9, "0A" // three columns, and a state
	for _, path := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(path) // there is no tcp6 without IPv6
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			if len(row) <= inode || row[state] != listening {
				continue
			}
			_, hex, _ := strings.Cut(row[address], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				found = append(found, Listener{int(port), row[inode]})
			}
		}
	}
	return found
}
