package tasks

import (
	"context"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

const (
	// matchPause batches the output that a wait tries its pattern on.
	matchPause = 10 * time.Millisecond
	// listenerPatience is how long a command that the model waits for must have
	// listened on a port in silence to be taken for a server. A test that starts
	// a server of its own looks the same at first.
	listenerPatience = 10 * time.Second
	// rerunPatience is how long a watcher may take to notice a file that was saved
	// just before the wait for its next run.
	rerunPatience = time.Second
)

// Wait blocks until the task finishes, waits for input or is moved to the
// background; until the query's pattern matches; or for the limit. The wait of a
// start, and any of the model's, also ends when the task becomes ready or watching,
// and the model's when what was held for approval is dropped. It fails only with
// the context's error.
func (r *Reading) Wait(ctx context.Context, limit time.Duration) error {
	r.waited = true
	waiting, stop := context.WithTimeout(ctx, limit)
	defer stop()
	over := func() bool { return waiting.Err() != nil || r.satisfiedBy(r.task.state.Load()) }
	defer r.task.updateProblems()
	seen := r.skipEarlierRuns(waiting)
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

// skipEarlierRuns returns the cursor after which the pattern is tried: for a
// watcher, no sooner than its latest run. If a run that is over would end the
// wait at once, the next first gets a moment to start.
func (r *Reading) skipEarlierRuns(ctx context.Context) linelog.Cursor {
	since := r.since()
	if r.starts {
		return since
	}
	r.task.updateProblems()
	s := r.task.state.Load()
	// A server that is up may log "Reloading" with no such meaning.
	if s.run.watched || s.idles.count > 0 && s.snapshot.Phase != Ready {
		since = since.Skip(s.run.first)
	}
	givenUp := func() bool { return ctx.Err() != nil }
	if !s.betweenRuns() || !r.satisfiedBy(s) && (r.query.Until == nil || !r.task.output.view().Match(since, r.query.Until, givenUp)) {
		return since
	}
	patience, stop := context.WithTimeout(ctx, rerunPatience)
	defer stop()
	r.task.await(patience.Done(), func(next *state) bool { return next.run.first != s.run.first || next.finished() })
	r.task.updateProblems()
	if first := r.task.state.Load().run.first; first != s.run.first {
		since, r.idles = since.Skip(first), s.idles.count
	}
	return since
}

// betweenRuns reports whether a saved file may be about to start the task's next run.
func (s *state) betweenRuns() bool {
	switch s.snapshot.Phase {
	case Running:
		return s.run.ended || s.snapshot.Watching
	case Ready:
		return s.run.ended || s.snapshot.Watching || s.run.first > 1
	}
	return false
}

func (r *Reading) satisfiedBy(s *state) bool {
	switch {
	case s.finished() || s.backgroundings != r.backgroundings:
		return true
	case s.snapshot.Phase == WaitingForInput:
		return !r.query.Model || !s.snapshot.PromptUnsure
	case r.query.Model && s.dropped != nil && s.dropped != r.dropped && !s.stopping():
		return true
	case r.doubtsListener(s):
		return r.silenceLeft(s) <= 0
	default:
		return (r.starts || r.query.Model) && s.idle() && s.idles.count > r.idles
	}
}

// doubtsListener reports whether all that makes the task ready is a port, while
// the model waits for it in the foreground.
func (r *Reading) doubtsListener(s *state) bool {
	return r.starts && r.query.Model && !r.readyByPattern && !s.backgrounded && s.snapshot.Phase == Ready
}

func (r *Reading) silenceLeft(s *state) time.Duration {
	return listenerPatience - min(time.Since(s.idles.latest), time.Since(r.task.output.lastEvent()))
}
