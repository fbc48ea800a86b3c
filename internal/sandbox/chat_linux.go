package sandbox

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/procfs"
)

// Chat is the commands that may signal each other and use each other's sockets.
// Its zero value has none, and it is safe for concurrent use.
type Chat struct {
	mu    sync.Mutex
	boxes map[int]*Box // by their commands' parents
}

func (c *Chat) add(b *Box) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.boxes == nil {
		c.boxes = map[int]*Box{}
	}
	c.boxes[b.parent] = b
}

func (c *Chat) remove(b *Box) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.boxes[b.parent] == b {
		delete(c.boxes, b.parent)
	}
}

func (c *Chat) boxUnder(parent int) *Box {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.boxes[parent]
}

func (c *Chat) occupies(r *Room) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.boxes {
		if b.room == r {
			return true
		}
	}
	return false
}

// owner returns the box of the command that started a process or thread, or nil if none of the chat did.
func (b *broker) owner(c call, pid int) *Box {
	for range 2 { // an ancestor may end during the walk
		stat, found := procfs.ReadStat(pid)
		for found && stat.Parent > 1 {
			if box := b.room.chat.boxUnder(stat.Parent); box != nil {
				return box
			}
			stat, found = procfs.ReadStat(stat.Parent)
		}
		if found {
			break
		}
	}
	// Where orphans are not taken in, they are known by their session. chipd's own child leads that.
	stat, found := procfs.ReadStat(pid)
	caller, _ := procfs.ReadStat(int(c.thread))
	if found && stat.Session == caller.Session && stat.Parent != os.Getpid() {
		return b.Box
	}
	return nil
}

// findProcess returns a process of the chat for which the test holds, trying the likely ones first, or 0.
func (b *broker) findProcess(c call, test func(pid int) bool, likely ...int) int {
	if test(int(c.thread)) {
		return int(c.thread)
	}
	passes := func(pid int) bool { return b.owner(c, pid) != nil && test(pid) }
	if i := slices.IndexFunc(likely, passes); i >= 0 {
		return likely[i]
	}
	for _, pid := range slices.Backward(procfs.NumberedEntries("/proc")) { // the newest first
		if passes(pid) {
			return pid
		}
	}
	return 0
}

// holds returns a test for processes with a descriptor that passes the given one, which gets where that leads.
func holds(test func(pid, fd int, target string) bool) func(pid int) bool {
	return func(pid int) bool {
		for fd, target := range procfs.Descriptors(pid) {
			if test(pid, fd, target) {
				return true
			}
		}
		return false
	}
}

// holdsSocket is holds for the socket with an inode.
func holdsSocket(inode string) func(pid int) bool {
	return holds(func(_, _ int, target string) bool { return target == "socket:["+inode+"]" })
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// processOf returns the process in whose folder of /proc a path lies, or 0.
func processOf(path string) (pid int) {
	if rest, found := strings.CutPrefix(path, "/proc/"); found {
		number, _, _ := strings.Cut(rest, "/")
		pid, _ = strconv.Atoi(number)
	}
	return pid
}
