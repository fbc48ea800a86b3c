package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const sudoSettings = "/etc/sudo.conf"

// noteTelltale names the failure or the half answer that follows when a program opens one of a few files.
func (b *broker) noteTelltale(c call, path string) {
	switch pid := processOf(path); {
	case path == sudoSettings && os.Geteuid() != 0:
		b.add(Refusal{Kind: Other, Target: "gaining privileges, as sudo does"})
	case pid != 0 && slices.Contains([]string{"uid_map", "setgroups"}, filepath.Base(path)) && !fileCalls[c.number].reads(c):
		b.add(Refusal{Kind: Other, Target: "making a user namespace, as for a sandbox of its own (Chromium runs without one, given --no-sandbox)"})
	case pid != 0 && filepath.Base(path) == "fd" && b.inspector != c.thread && b.ownerOrSelf(c, pid) == nil:
		b.inspector = c.thread
		b.noteUnseenPorts(c)
	}
}

// noteUnseenPorts names the ports of the command's text on which a process
// listens that it cannot inspect, and that lsof and its like would call free.
func (b *broker) noteUnseenPorts(c call) {
	const address, state, inode, listening = 1, 3, 9, "0A"
	ports := numbersIn(b.args)
	ip4, _ := os.ReadFile("/proc/net/tcp") // then the command cannot read it either
	ip6, _ := os.ReadFile("/proc/net/tcp6")
	for line := range strings.Lines(string(ip4) + string(ip6)) {
		fields := strings.Fields(line)
		if len(fields) <= inode || fields[state] != listening {
			continue
		}
		_, hexadecimal, _ := strings.Cut(fields[address], ":")
		port, _ := strconv.ParseUint(hexadecimal, 16, 16)
		if !slices.Contains(ports, fmt.Sprint(port)) {
			continue
		}
		target := fmt.Sprintf("seeing the process that listens on port %d, which this chat did not start", port)
		if pid := b.findProcess(c, holdsSocket(fields[inode])); pid != 0 {
			if owner := b.ownerOrSelf(c, pid); owner == nil || owner.room == b.room {
				continue
			}
			target = fmt.Sprintf("seeing that %s listens on port %d; kill reaches it", describeProcess(pid), port)
		}
		b.add(Refusal{Kind: Other, Target: target})
	}
}

func numbersIn(args []string) []string {
	return strings.FieldsFunc(strings.Join(args, " "), func(r rune) bool { return r < '0' || r > '9' })
}
