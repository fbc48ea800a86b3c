package probe

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/pty/internal/proc"
)

const lsofLimit = 2 * time.Second

// portCache asks lsof, which can take seconds.
type portCache struct{ slowPorts }

func (c *portCache) of(family []proc.Process) []int {
	return c.ask(func() []int { return listeningPorts(family) })
}

func listeningPorts(family []proc.Process) []int {
	pids := make([]string, len(family))
	for i, p := range family {
		pids[i] = strconv.Itoa(p.PID)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lsofLimit)
	defer cancel()
	// lsof exits 1 if any of the processes has no such socket.
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-nP", "-Fn", "-a", "-iTCP", "-sTCP:LISTEN", "-p", strings.Join(pids, ",")).Output()
	var ports []int
	for field := range strings.FieldsSeq(string(out)) {
		if port, err := strconv.Atoi(field[strings.LastIndexByte(field, ':')+1:]); err == nil && field[0] == 'n' {
			ports = append(ports, port)
		}
	}
	return ports
}
