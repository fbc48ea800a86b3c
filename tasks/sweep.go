package tasks

import (
	"context"
	"slices"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

const (
	maxStored = 1 << 30
	// sweepAfter is how much is logged between two sweeps. A sweep leaves room
	// for that and for one more log of the greatest size.
	sweepAfter = 32 << 20
	sweepTo    = maxStored - sweepAfter - 64<<20

	firstSweep    = 5 * time.Second // so that start-up does not pay for history
	sweepInterval = time.Hour
)

func (r *retention) noteLogged(bytes int64) {
	if r.logged.Add(bytes) >= sweepAfter {
		r.logged.Store(0)
		notify(r.sweepDue)
	}
}

func (r *retention) sweepRegularly(ctx context.Context) {
	for wait := firstSweep; ; wait = sweepInterval {
		select {
		case <-time.After(wait):
		case <-r.sweepDue:
		case <-ctx.Done():
			return
		}
		r.sweep(ctx, time.Now(), sweepTo)
	}
}

// sweep forgets expired tasks and brings the whole state folder under the
// limit. It touches this manager's tasks and those that no server owns.
func (r *retention) sweep(ctx context.Context, now time.Time, limit int64) {
	for _, t := range r.registry.all() {
		if t.state.Load().expired(now) {
			r.forget(t)
		}
	}
	known := indexTasks(r.registry.all())
	var candidates []candidate
	var total int64
	used := map[string]int64{} // by workspace
	for _, usage := range r.store.Survey(ctx) {
		c := candidate{usage.Folder, usage.Size, new(restore(usage.Entry)), known[usage.Folder]}
		if !c.owned() && c.state.expired(now) && r.remove(c) {
			continue
		}
		total += c.size
		used[store.WorkspaceOf(c.folder)] += c.size
		if !c.owned() || usage.Record.Outcome != nil {
			candidates = append(candidates, c)
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return byEnd(a.state, b.state) })
	forget := func(c *candidate) (freed int64) {
		if c.state.delivery.undelivered() || !r.remove(*c) {
			return 0
		}
		return c.size
	}
	// A workspace within an equal share of the limit loses nothing to another's floods.
	share := limit / int64(max(len(used), 1))
	for _, free := range []func(*candidate) int64{(*candidate).shrink, forget} {
		for i := 0; i < len(candidates) && total > limit; i++ {
			if workspace := store.WorkspaceOf(candidates[i].folder); used[workspace] > share {
				freed := free(&candidates[i])
				total, used[workspace] = total-freed, used[workspace]-freed
			}
		}
	}
}

// candidate is a stored task that a sweep may make room with.
type candidate struct {
	folder string
	size   int64
	state  *state
	task   *Task // nil if this manager does not know it
}

func (c *candidate) owned() bool { return c.task != nil && c.task.state.Load().ownership == owned }

// shrink returns how many bytes it freed.
func (c *candidate) shrink() (freed int64) {
	if c.owned() {
		freed = c.task.shrink()
	} else {
		store.IfAbandoned(c.folder, func() { freed = (&output{log: linelog.Open(c.folder, 0)}).shrink() })
	}
	c.size -= freed
	return freed
}

// shrink writes nothing into a folder that is being deleted.
func (t *Task) shrink() (freed int64) {
	t.changing.Lock()
	defer t.changing.Unlock()
	if t.state.Load().ownership != owned {
		return 0
	}
	return t.output.shrink()
}

func (r *retention) remove(c candidate) (removed bool) {
	removed = c.owned()
	if !removed {
		store.IfAbandoned(c.folder, func() { removed = store.Remove(c.folder) == nil })
	}
	if removed && c.task != nil {
		r.forget(c.task)
	}
	return removed
}
