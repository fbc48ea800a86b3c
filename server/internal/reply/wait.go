package reply

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/tasks"
)

// The defaults and limits of a report.
const (
	DefaultWait      = 10 * time.Second
	DefaultMaxBytes  = 16384
	LeastMaxBytes    = 256
	GreatestMaxBytes = 1 << 20
)

// Reading waits up to the limit, then replies with what word makes of the report.
func Reading(reading *tasks.Reading, limit time.Duration, maxBytes int, word func(tasks.Report) any) *rpc.Later {
	later := &rpc.Later{
		Result: func() any { return word(reading.Report(maxBytes)) },
		Done:   reading.Done,
	}
	if limit > 0 {
		later.Wait = func(ctx context.Context) error { return reading.Wait(ctx, limit) }
	}
	return later
}

// Start is Reading for the request that started the task. Cancelling that
// cancels a foreground task, and is answered with its result.
func Start(reading *tasks.Reading, limit time.Duration, maxBytes int, word func(tasks.Report) any) *rpc.Later {
	later, task := Reading(reading, limit, maxBytes, word), reading.Task()
	if later.Wait == nil || task.Snapshot().Backgrounded {
		return later
	}
	var cancelled atomic.Bool
	later.Cancel = func() {
		if !task.Snapshot().Backgrounded {
			cancelled.Store(true)
			task.Cancel()
		}
	}
	later.Wait = func(ctx context.Context) error {
		if err := reading.Wait(ctx, limit); err != nil || !cancelled.Load() {
			return err
		}
		return task.AwaitEnd(ctx)
	}
	return later
}
