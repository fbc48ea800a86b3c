package tasks

import (
	"fmt"
	"slices"

	"github.com/chipd/chipd/internal/verbatim"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

// Result is a task's outcome and output at one instant, ready to be attached.
type Result struct {
	Task    Snapshot
	ByModel bool  // see Task.ByModel
	Partial bool  // the model has read earlier output, which is left out
	Alert   Alert // why a working task is attached unasked

	Differences verbatim.Differences // of the output from what the command wrote

	view  linelog.View
	since linelog.Cursor
}

// Digest returns the output in at most maxBytes. It reads the log.
func (r Result) Digest(maxBytes int) string {
	if r.Alert != NoAlert {
		maxBytes = min(maxBytes, maxAlertBytes)
	}
	return digestOf(r.Task, r.view, r.since, maxBytes).Text
}

// Err says that a digest had gaps because the log cannot be read just now. Such
// a result should wait for the next prompt.
func (r Result) Err() error { return errUnreadable(r.view.Err()) }

// Result returns the task's state with all its output.
func (t *Task) Result() Result { return t.result(t.Snapshot(), t.output.view(), linelog.Cursor{}) }

// Undelivered is what a chat holds for the model's next turn.
type Undelivered struct {
	Results   []Result   // under a lease the alerts, and then the results in the order they finished
	Cancelled []Snapshot // tasks whose cancellation the model has not heard of
	Clearable []string   // other finished tasks that have a chip and nothing to tell
}

// Undelivered returns what no lease holds, and changes nothing; Commit does.
func (m *Manager) Undelivered(chatID string) Undelivered {
	m.tryAdopt(chatID)
	return m.leases.collect(chatID, nil)
}

// collect returns what is undelivered, and gives it to the lease unless that is nil.
// It reads no log.
func (table *leaseTable) collect(chatID string, lease *Lease) (due Undelivered) {
	isDue := func(s *state) bool { return s.ownership == owned && (s.delivery.pending() || s.delivery.clearable()) }
	var alerts []Result
	for _, t := range table.registry.tasksOf(chatID) {
		if result, ok := t.takeAlert(lease); ok {
			alerts = append(alerts, result)
		}
		s, ok := t.take(lease, isDue)
		switch {
		case !ok:
		case s.delivery.pending():
			since := s.delivery.modelCursor()
			result := t.result(s.snapshot, t.output.view(), since)
			due.Results = append(due.Results, result)
		case !s.delivery.delivered && s.delivery.status == Cancelled:
			due.Cancelled = append(due.Cancelled, s.snapshot)
		default:
			due.Clearable = append(due.Clearable, t.id)
		}
	}
	slices.SortStableFunc(due.Results, func(a, b Result) int {
		return a.Task.Outcome.EndedAt.Compare(b.Task.Outcome.EndedAt)
	})
	due.Results = append(alerts, due.Results...)
	return due
}

// Commit marks the finished tasks delivered and removes their chips, whoever has
// leased them. It skips ids that are unknown, another chat's or still working.
func (m *Manager) Commit(chatID string, ids []string) {
	m.tryAdopt(chatID)
	for _, id := range ids {
		if t := m.registry.findIn(chatID, id); t != nil {
			t.commit()
		}
	}
	m.retention.trim(chatID)
}

func (t *Task) commit() {
	end := func() string { return t.output.view().End().String() }
	t.update(func(s *state) { s.delivery.commit(end) })
}

// Dismiss removes a finished task's chip and closes its problems; its result is
// then never attached. Repeating it is harmless.
func (t *Task) Dismiss() error {
	if !t.state.Load().finished() {
		return fmt.Errorf("%w: task %q is still working; cancel it first", ErrWrongState, t.id)
	}
	if err := t.own(); err != nil {
		return err
	}
	t.update(func(s *state) {
		s.delivery.removeChip()
		s.closeProblems()
	})
	t.trimChat()
	return nil
}

// ClaimWakes returns the chat's pending tasks that ask to wake it, each only
// once in its life, for which mine is true of the Spec's Origin. A task from an
// earlier server has the origin 0.
func (m *Manager) ClaimWakes(chatID string, mine func(origin int) bool) (ids []string) {
	for _, t := range m.registry.tasksOf(chatID) {
		s := t.state.Load()
		if !s.listed() || !s.delivery.wakeDue() || !mine(t.origin) {
			continue
		}
		t.update(func(s *state) {
			if s.delivery.claimWake() {
				ids = append(ids, t.id)
			}
		})
	}
	return ids
}
