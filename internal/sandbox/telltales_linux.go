package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/procfs"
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
	ports := numbersIn(b.args)
	for _, listener := range procfs.Listeners() {
		port := listener.Port
		if !slices.Contains(ports, fmt.Sprint(port)) {
			continue
		}
		target := fmt.Sprintf("seeing the process that listens on port %d, which this chat did not start", port)
		if pid := b.findProcess(c, holdsSocket(listener.Inode)); pid != 0 {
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
