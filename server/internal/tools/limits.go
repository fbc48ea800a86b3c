package tools

import (
	"context"
	"errors"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// LeastMaxBytes is the least that a client may give as Limits.Bytes.
const LeastMaxBytes = 1024

// Limits are what a client takes in one call. They go over whatever the model asks for.
type Limits struct {
	Bytes        int           // of the text, with all that is attached to it
	Wait         time.Duration // from the call to its reply
	ApprovalWait time.Duration // for a person's answer, where that has a wait of its own
	AttachWithin time.Duration // a later reply only says that other results wait
}

// inTime ends the reply's waits, all together, when the client's is used up.
func (c *call) inTime(later *rpc.Later) *rpc.Later {
	wait := later.Wait
	if wait == nil {
		return later
	}
	later.Wait = func(ctx context.Context) error {
		waiting, stop := context.WithDeadline(ctx, c.begunAt.Add(c.limits.Wait))
		defer stop()
		if err := wait(waiting); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		return ctx.Err()
	}
	return later
}

// textBytes is the most that the call's own text may have.
func (c *call) textBytes() int {
	if c.Attach {
		return c.limits.Bytes - len(othersWait)
	}
	return c.limits.Bytes
}

// outputBytes is the most output that the model wants and the client could take.
func (c *call) outputBytes(asked budget) int { return min(asked.bytes(), c.textBytes()) }

// fit returns what word makes of the most output, up to maxBytes, that leaves room
// for the lines before it. word may be called several times.
func (c *call) fit(maxBytes int, word func(maxBytes int) result) result {
	for {
		res := word(maxBytes)
		excess := len(joinText(c.heading(res), res.body())) - c.textBytes()
		if excess <= 0 || maxBytes == reply.LeastMaxBytes {
			return res
		}
		maxBytes = max(min(maxBytes, len(res.Output))-excess, reply.LeastMaxBytes)
	}
}

// fitted is fit for the output of a report.
func (c *call) fitted(r tasks.Report, word func(tasks.Report) result) result {
	return c.fit(max(len(r.Output), reply.LeastMaxBytes), func(maxBytes int) result { return word(r.Within(maxBytes)) })
}
