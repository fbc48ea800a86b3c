package tasks

import (
	"context"
	"time"
)

const (
	// matchPause batches the output that a wait tries its pattern on.
	matchPause = 10 * time.Millisecond
	// listenerPatience is how long a command that the model waits for must have
	// listened on a port in silence to be taken for a server. A test that starts
	// a server of its own looks the same at first.
	listenerPatience = 10 * time.Second
)

// Wait blocks until the task finishes, waits for input, is moved to the background
// or drops what it held for approval; until the query's pattern matches; or for the
// limit. The wait of a start, and any of the model's, also ends when the task
// becomes ready or watching. It fails only with the context's error.
func (r *Reading) Wait(ctx context.Context, limit time.Duration) error {
	r.waited = true
	waiting, stop := context.WithTimeout(ctx, limit)
	defer stop()
	over := func() bool { return waiting.Err() != nil || r.satisfiedBy(r.task.state.Load()) }
	seen := r.since()
	var pause <-chan time.Time
	var output <-chan struct{}
	for {
		s := r.task.state.Load()
		if r.satisfiedBy(s) {
			return nil
		}
		if r.query.Until != nil && output == nil && pause == nil {
			output = r.task.output.changes()
			view := r.task.output.view()
			if view.Match(seen, r.query.Until, over) {
				return nil
			}
			seen = view.End()
		}
		var silenceDue <-chan time.Time
		if r.doubtsListener(s) {
			silenceDue = time.After(r.silenceLeft(s))
		}
		select {
		case <-s.replaced:
		case <-silenceDue:
		case <-output:
			output, pause = nil, time.After(matchPause)
		case <-pause:
			pause = nil
		case <-waiting.Done():
			return ctx.Err()
		}
	}
}

func (r *Reading) satisfiedBy(s *state) bool {
	switch {
	case s.finished() || s.backgroundings != r.backgroundings:
		return true
	case s.snapshot.Phase == WaitingForInput:
		return !r.query.Model || !s.snapshot.PromptUnsure
	case s.snapshot.Dropped != nil && s.snapshot.Dropped != r.dropped:
		return true
	case r.doubtsListener(s):
		return r.silenceLeft(s) <= 0
	default:
		return (r.starts || r.query.Model) && s.resting() && s.rests.count > r.rests
	}
}

// doubtsListener reports whether all that makes the task ready is a port, while
// the model waits for it in the foreground.
func (r *Reading) doubtsListener(s *state) bool {
	return r.starts && r.query.Model && !r.readyByPattern && !s.backgrounded && s.snapshot.Phase == Ready
}

func (r *Reading) silenceLeft(s *state) time.Duration {
	return listenerPatience - min(time.Since(s.rests.latest), time.Since(r.task.output.lastEvent()))
}

// rests counts how often a task has become ready or watching.
type rests struct {
	count  int
	latest time.Time
	told   int // the count when the model was last told of the task
}

// resting reports whether the task is ready or watching.
func (s *state) resting() bool { return s.snapshot.Phase == Ready || s.snapshot.Watching }

// countRest follows each change. Being ready again after a question does not count.
func (s *state) countRest(old *state) {
	was, _ := old.stage.(running)
	is, _ := s.stage.(running)
	if is.ready && !was.ready || is.watching && !was.watching {
		s.rests.count++
		s.rests.latest = time.Now()
	}
}

// knownRests returns how many are no news to a wait that begins now. A watcher is
// often done with its next run before the model, having edited a file, asks for it.
func (s *state) knownRests() int {
	if s.rests.told > 0 && s.snapshot.Watching {
		return s.rests.told
	}
	return s.rests.count
}
