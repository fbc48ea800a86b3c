package tools

import (
	"context"
	"slices"
	"time"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

const othersWait = "Other results are waiting. Your next quick call, such as process_list, brings them."

// delivered has the reply count as read by the model once it is written or, under
// a lease, once that is committed.
func (c *call) delivered(later *rpc.Later) *rpc.Later {
	own, done := later.Result, later.Done
	settle := func(reached bool) {
		if done != nil {
			done(reached)
		}
		if !reached {
			c.Memory.untell(c.ChatID, c.told)
		}
	}
	var leaseID string
	later.Done = func(written bool) {
		if leaseID == "" {
			settle(written)
		} else if !written {
			c.Manager.Release(leaseID)
		}
	}
	if c.Lease {
		later.Result = func() any {
			result := own().(wire.CallResult)
			c.lease(&result, settle)
			leaseID = result.LeaseID
			return result
		}
	}
	return later
}

// lease puts the reply under a lease, with as many of the chat's other results as are to ride with it.
func (c *call) lease(result *wire.CallResult, settle func(bool)) {
	if c.reading != nil && c.reading.Delivers() {
		result.TaskIDs = []string{result.Task.ID}
	}
	room := c.roomBeside(result.Text)
	claim := tasks.Claim{ChatID: c.ChatID, Lease: true, Origin: c.Origin, Reply: settle}
	if room == 0 {
		claim.Tasks = []*tasks.Task{}
	}
	due, lease := c.Manager.Prepare(claim)
	result.LeaseID = lease.ID
	others, _ := reply.Prepared(context.Background(), due, lease, room, c.Workspace) // what cannot be read stays pending
	result.Attached, result.TaskIDs = others.Message(), append(result.TaskIDs, others.TaskIDs...)
	if c.Attach && room == 0 && c.hasOthers(result.Task) {
		result.Attached = othersWait
	}
}

// roomBeside returns the bytes that other results may add to the text.
func (c *call) roomBeside(text string) int {
	room := min(c.limits.Bytes-len(text), reply.DefaultAttachBytes)
	// A little room would cut another result worse than waiting does.
	if !c.Attach || time.Since(c.begunAt) > c.limits.AttachWithin || room < min(c.limits.Bytes/2, reply.LeastAttachBytes) {
		return 0
	}
	return room
}

// hasOthers reports whether a result is pending besides that of the call's own task, which may be nil.
func (c *call) hasOthers(own *wire.Task) bool {
	return slices.ContainsFunc(c.Manager.Undelivered(c.ChatID).Results, func(r tasks.Result) bool {
		return own == nil || r.Task.ID != own.ID
	})
}
