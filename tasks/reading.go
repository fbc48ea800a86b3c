package tasks

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/chipd/chipd/internal/verbatim"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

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
	task           *Task
	query          Query
	cursor         linelog.Cursor
	backgroundings int       // the task's, when the reading began
	idles          int       // likewise
	dropped        *Dropped  // likewise
	readyByPattern bool      // of a start
	starts         bool      // it answers the request that made the task
	hold           replyKind // what it still has to do with the result

	waited bool
	report *Report
	end    string // the log's cursor after the report
	offer  offer  // zero unless the report is the model's
	whole  bool   // the report lacks nothing that a later one would have
}

// Report is a task with its output.
type Report struct {
	Task         Snapshot
	Output       string
	Cursor       string
	OmittedLines int
	Cut          bool  // the output is a digest
	TotalBytes   int64 // of the text that it digests

	Differences verbatim.Differences // of the output from what the command wrote
	Newline     bool                 // one followed the output, which leaves it out

	view  linelog.View
	since linelog.Cursor
}

// Within returns the report with at most maxBytes of output. That is a new digest
// of the same lines, and never a cut of the one before.
func (r Report) Within(maxBytes int) Report {
	if len(r.Output) > maxBytes {
		r.digest(maxBytes)
	}
	return r
}

func (r *Report) digest(maxBytes int) {
	d := digestOf(r.Task, r.view, r.since, maxBytes)
	r.Output, r.OmittedLines, r.Cut, r.TotalBytes = d.Text, d.OmittedLines, d.Cut, d.TotalBytes
}

// Read begins a reading. One that consumes, or is the model's, adopts a stored task's chat.
func (t *Task) Read(query Query) (*Reading, error) {
	position, ours := strings.CutPrefix(query.Cursor, t.cursorPrefix())
	since, err := linelog.ParseCursor(position)
	if err != nil || !ours && query.Cursor != "" {
		return nil, fmt.Errorf("%w: cursor %.80q is not from a report of this task", ErrInvalid, query.Cursor)
	}
	if query.Consume || query.Model {
		if err := t.own(); err != nil {
			return nil, err
		}
	}
	r := &Reading{task: t, query: query, cursor: since}
	if query.Consume {
		r.hold = consumingReply
	}
	s := t.update(func(s *state) { s.delivery.beginReply(r.hold) })
	r.backgroundings, r.idles, r.dropped = s.backgroundings, s.knownIdles(), s.snapshot.Dropped
	return r, nil
}

// ResumeStart begins a reading like the one from Create, for a start that was
// answered while the task waited for approval.
func (t *Task) ResumeStart(readyByPattern bool) (*Reading, error) {
	if err := t.own(); err != nil {
		return nil, err
	}
	s := t.update(func(s *state) { s.delivery.beginReply(startReply) })
	return &Reading{task: t, query: Query{Consume: true}, backgroundings: s.backgroundings, starts: true, readyByPattern: readyByPattern, hold: startReply}, nil
}

// cursorPrefix ties a cursor to its task. Another's would skip unread lines.
func (t *Task) cursorPrefix() string {
	return strconv.FormatInt(t.Snapshot().StartedAt.UnixMicro(), 36) + "-"
}

// since returns where the reading starts. For the model that moves on with each
// reply, also while this one waits.
func (r *Reading) since() linelog.Cursor {
	if r.query.Model {
		return r.task.state.Load().delivery.modelCursor()
	}
	return r.cursor
}

// Task returns the task that is read.
func (r *Reading) Task() *Task { return r.task }

// ForModel marks the reading of a start as the model's; see Query.Model.
func (r *Reading) ForModel() { r.query.Model = true }

// Report returns the task and its output, in at most maxBytes. A start that did
// not wait reports the task as launched, and one that reports it working gives
// it a chip. Output that cannot be read is a marked gap.
func (r *Reading) Report(maxBytes int) Report {
	if launched := r.task.state.Load().asLaunched; r.starts && !r.waited && launched != nil {
		r.report, r.end, r.whole = &Report{Task: *launched}, linelog.Cursor{}.String(), true
	} else {
		r.reportNow(maxBytes)
	}
	if s := r.report.Task; s.PID != 0 || s.Outcome != nil { // else its launch is yet to change the prefix
		r.report.Cursor = r.task.cursorPrefix() + r.end
	}
	if r.report.Task.Outcome == nil {
		r.task.update(r.pass)
		r.task.trimChat()
	}
	return *r.report
}

// reportNow takes the state before the text, so that a finished one has all output.
// Of two calls by the model that overlap, the second gets only what the first does not.
func (r *Reading) reportNow(maxBytes int) {
	var since linelog.Cursor
	var view linelog.View
	s := r.task.update(func(s *state) {
		since, view = r.since(), r.task.output.view()
		if r.query.Model {
			r.offer = s.delivery.offerOutput(view.End().String())
			s.idles.told = s.idles.count
		}
	})
	r.report = &Report{Task: s.snapshot, view: view, since: since}
	r.report.digest(maxBytes)
	text := r.report.Output
	r.report.Differences = differencesOf(text, since.Last(), r.task.differences(s.snapshot))
	lines, _ := view.Lines()
	r.report.Newline = !r.report.Differences.Unended && (text != "" || lines == 1 && since.AtStart())
	r.end, r.whole = view.End().String(), view.Err() == nil
}

// digestOf looks for failures in a task's output unless it has plainly succeeded,
// since what "cat" prints is of more use in one piece.
func digestOf(s Snapshot, view linelog.View, since linelog.Cursor, maxBytes int) linelog.Digest {
	if errors, _ := s.Problems.Count(); s.Status() == Completed && s.Outcome.Exit != nil && errors == 0 {
		return view.Ends(since, maxBytes)
	}
	return view.Digest(since, maxBytes)
}

// Delivers reports whether Done(true) would deliver the task's result.
func (r *Reading) Delivers() bool { return r.report != nil && r.whole && r.hold != noReply }

// Done ends the reading. written says that the report reached the client, and
// for a leased reply that it was committed.
func (r *Reading) Done(written bool) {
	reached := written && r.report != nil && r.whole
	r.task.update(func(s *state) {
		if r.starts {
			s.delivery.answerStart(r.query.Model && !written)
		}
		if r.offer.number != 0 {
			s.delivery.endOffer(r.offer, reached)
		}
		if written && r.Delivers() {
			s.delivery.deliverByReply(r.starts && !s.backgrounded)
		} else {
			r.pass(s)
		}
	})
	r.task.trimChat()
}

// pass gives up delivering the result. Repeating it is harmless.
func (r *Reading) pass(s *state) {
	s.delivery.passReply(r.hold)
	r.hold = noReply
}
