package tasks

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// matchPause batches the output that a wait tries its pattern on.
const matchPause = 10 * time.Millisecond

// Query says what a Reading is to report.
type Query struct {
	Cursor  string         // report what is new since; "" is everything
	Until   *regexp.Regexp // a new or changed line that matches ends the wait
	Consume bool           // a finished result in the report counts as delivered
	Model   bool           // the model reads: report what it has not, in place of Cursor
}

// Reading is one request for a task's output, from its effect to its reply:
// Wait, then Report, then Done. Either of the first two may be left out, but
// Done must be called once, for a consuming reading keeps its task from being
// pending.
type Reading struct {
	task     *Task
	query    Query
	cursor   linelog.Cursor
	releases int
	launched *state // the task's first state, if this answers its start

	waited   bool
	released bool // it no longer counts as owed
	report   *Report
	end      string // the log's cursor after the report
}

// Report is a task with its output.
type Report struct {
	Task         Snapshot
	Output       string
	Cursor       string
	OmittedLines int
	Cut          bool  // the output is a digest
	TotalBytes   int64 // of the text that it digests
}

// Read begins a reading.
func (t *Task) Read(query Query) (*Reading, error) {
	position, ours := strings.CutPrefix(query.Cursor, t.cursorPrefix())
	since, err := linelog.ParseCursor(position)
	if err != nil || !ours && query.Cursor != "" {
		return nil, fmt.Errorf("%w: cursor %.80q is not from a report of this task", ErrInvalid, query.Cursor)
	}
	s := t.update(func(s *state) {
		if query.Consume {
			s.owed++
		}
	})
	return &Reading{task: t, query: query, cursor: since, releases: s.releases, released: !query.Consume}, nil
}

// cursorPrefix ties a cursor to its task. Another's would skip unread lines.
func (t *Task) cursorPrefix() string {
	return strconv.FormatInt(t.Snapshot().StartedAt.UnixMicro(), 36) + "-"
}

// since returns where the reading starts. For the model that moves on with each
// reply, also while this one waits.
func (r *Reading) since() linelog.Cursor {
	if r.query.Model {
		return r.task.state.Load().modelRead()
	}
	return r.cursor
}

// Task returns the task that is read.
func (r *Reading) Task() *Task { return r.task }

// ForModel marks the reading of a start as the model's; see Query.Model.
func (r *Reading) ForModel() { r.query.Model = true }

// Wait blocks until the task finishes, waits for input or is moved to the
// background; until the query's pattern matches or a task that is being started
// is ready; or for the limit. It fails only with the context's error.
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
		select {
		case <-s.replaced:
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
	return finished(s) || s.Prompt != nil || s.releases != r.releases || r.launched != nil && s.ready && !s.stopping
}

// Report returns the task and its output, in at most maxBytes. A start that did
// not wait reports the task as launched, and one that reports it working gives
// it a chip.
func (r *Reading) Report(maxBytes int) Report {
	if r.launched != nil && !r.waited {
		r.report, r.end = &Report{Task: r.launched.Snapshot}, linelog.New("", nil).View(nil).End().String()
	} else {
		s, since, view := r.look()
		digest := view.Digest(since, maxBytes)
		r.report = &Report{Task: s.Snapshot, Output: digest.Text, OmittedLines: digest.OmittedLines, Cut: digest.Cut, TotalBytes: digest.TotalBytes}
		r.end = view.End().String()
	}
	r.report.Cursor = r.task.cursorPrefix() + r.end
	if r.report.Task.Outcome == nil {
		r.settle(r.keepChip)
	}
	return *r.report
}

// look takes the state before the text, so that a finished one has all output.
// Of two calls by the model that overlap, the second gets only what the first does not.
func (r *Reading) look() (s *state, since linelog.Cursor, view linelog.View) {
	s = r.task.update(func(s *state) {
		since, view = r.since(), r.task.output.view()
		if r.query.Model {
			s.modelOffered = view.End().String()
		}
	})
	return s, since, view
}

// Done ends the reading. written says that the report reached the client.
func (r *Reading) Done(written bool) {
	written = written && r.report != nil
	r.settle(func(s *state) {
		s.unanswered = s.unanswered && r.launched == nil
		if r.query.Model && r.report != nil {
			s.noteRead(r.end, written)
		}
		if !written || r.report.Task.Outcome == nil || !r.query.Consume {
			r.keepChip(s)
			return
		}
		s.deliver(r.launched != nil && !s.Backgrounded)
	})
}

func (s *state) noteRead(cursor string, written bool) {
	if written {
		s.modelCursor = cursor
	}
	if !written || s.modelOffered == cursor {
		s.modelOffered = ""
	}
}

// keepChip makes sure that a task whose start reported no result has a chip.
func (r *Reading) keepChip(s *state) {
	if r.launched != nil {
		s.show()
	}
}

// settle applies the change, and lets the task be pending again.
func (r *Reading) settle(change func(*state)) {
	r.task.update(func(s *state) {
		if !r.released {
			r.released = true
			s.owed--
		}
		change(s)
	})
	r.task.manager.trim(r.task.chat.id)
}
