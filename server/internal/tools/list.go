package tools

import (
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

func (c call) list(struct{}) (any, error) {
	var running, finished []tasks.Snapshot
	for _, s := range c.Manager.List(c.ChatID) {
		if s.Outcome == nil {
			running = append(running, s)
		} else {
			finished = append(finished, s)
		}
	}
	slices.SortStableFunc(finished, func(a, b tasks.Snapshot) int { return b.Outcome.EndedAt.Compare(a.Outcome.EndedAt) })

	processes := []process{}
	for _, s := range slices.Concat(running, finished[:min(len(finished), listedFinished)]) {
		p := process{s.ID, shorten(s.Command, listedCommand), s.Dir, s.Backgrounded, s.Outcome == nil, reply.Task(s).ExitCode, s.StartedAt.Unix(), 0}
		if s.Outcome != nil {
			p.ExitedAtUnix = s.Outcome.EndedAt.Unix()
		}
		processes = append(processes, p)
	}
	text := rpc.Marshal(map[string][]process{"processes": processes})
	return wire.CallResult{Text: string(text), Row: wire.Row(c.Language.ListRow())}, nil
}
