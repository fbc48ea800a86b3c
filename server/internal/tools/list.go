package tools

import (
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const listedFinished = 10

type process struct {
	ID            string `json:"id"`
	Command       string `json:"command"`
	Workdir       string `json:"workdir"`
	Background    bool   `json:"background"`
	Running       bool   `json:"running"`
	ExitCode      *int   `json:"exit_code,omitzero"`
	StartedAtUnix int64  `json:"started_at_unix"`
	ExitedAtUnix  int64  `json:"exited_at_unix,omitzero"`
}

func (c *call) list(struct{}) (*rpc.Later, error) {
	var running, finished []tasks.Snapshot
	for _, s := range c.Manager.List(c.ChatID) {
		if s.Outcome == nil {
			running = append(running, s)
		} else {
			finished = append(finished, s)
		}
	}
	slices.SortStableFunc(finished, func(a, b tasks.Snapshot) int { return b.Outcome.EndedAt.Compare(a.Outcome.EndedAt) })

	processes, lines := []process{}, []string{fmt.Sprintf("%d running", len(running))}
	for _, s := range slices.Concat(running, finished[:min(len(finished), listedFinished)]) {
		p := process{s.ID, shorten(s.Command, listedCommand), s.Dir, s.Backgrounded, s.Outcome == nil, reply.Task(s).ExitCode, s.StartedAt.Unix(), 0}
		if s.Outcome != nil {
			p.ExitedAtUnix = s.Outcome.EndedAt.Unix()
		}
		processes, lines = append(processes, p), append(lines, c.listLine(s))
	}
	daemons, daemonLines := c.listDaemons()
	lines = slices.Insert(lines, 1+len(running), daemonLines...)
	data := rpc.Marshal(struct {
		Processes []process `json:"processes"`
		Daemons   []daemon  `json:"daemons,omitzero"`
	}{processes, daemons})
	return atOnce(wire.CallResult{Text: c.listed(lines), Data: data, Row: reply.Row(c.Language.ListRow())}), nil
}

// listLine says more of a process that runs than of one that has finished.
func (c *call) listLine(s tasks.Snapshot) string {
	if s.Outcome != nil {
		return fmt.Sprintf("%s %s: %s", s.ID, stateOf(s), shorten(s.Command, echoedCommand))
	}
	line := s.ID + " " + stateOf(s)
	if s.Dir != c.Workspace {
		line += ", in " + s.Dir
	}
	return line + ": " + shorten(s.Command, listedCommand)
}

// listed leaves half of the client's size to other results, for which the model is sent here.
func (c *call) listed(lines []string) string {
	const more = "%d more do not fit; ps finds those that run."
	size := len(more)
	for i, line := range lines {
		if size += len(line) + 1; size > c.limits.Bytes/2-len(othersWait) {
			return c.plain(append(lines[:i], fmt.Sprintf(more, len(lines)-i)), "")
		}
	}
	return c.plain(lines, "")
}
