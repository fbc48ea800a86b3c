package tasks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// deliver is the one transition that marks a result as heard by the model.
func (s *state) deliver(removeChip bool) {
	s.Delivered = true
	if removeChip {
		s.chip = chipRemoved
	}
}

// modelRead returns how far the model has read, or is about to have.
func (s *state) modelRead() linelog.Cursor {
	cursor, _ := linelog.ParseCursor(cmp.Or(s.modelOffered, s.modelCursor)) // a damaged one reads from the start
	return cursor
}

// Result is a task's outcome and output at one instant, ready to be attached.
type Result struct {
	Task    Snapshot
	Partial bool // the model has read earlier output, which is left out

	view  linelog.View
	since linelog.Cursor
}

// Digest returns the output in at most maxBytes.
func (r Result) Digest(maxBytes int) string { return r.view.Digest(r.since, maxBytes).Text }

// Result returns the task's state with all its output.
func (t *Task) Result() Result { return Result{Task: t.Snapshot(), view: t.output.view()} }

// Mail is what a chat holds for the model's next turn.
type Mail struct {
	Pending []Result   // in the order they finished
	Unheard []Snapshot // cancelled chips that the model has not heard of
	Spent   []string   // finished chips with nothing to attach, the unheard among them
}

// Mail changes nothing; Commit does.
func (m *Manager) Mail(chatID string) Mail {
	m.name(chatID)
	var mail Mail
	for _, t := range m.tasksOf(chatID) {
		switch s := t.state.Load(); {
		case s.Pending:
			mail.Pending = append(mail.Pending, t.unread(s))
		case s.spent() && (s.owed == 0 || s.Delivered): // else a reply is about to tell the model, or to fail
			mail.Spent = append(mail.Spent, s.ID)
			if s.Status() == Cancelled && !s.Delivered {
				mail.Unheard = append(mail.Unheard, s.Snapshot)
			}
		}
	}
	slices.SortStableFunc(mail.Pending, func(a, b Result) int { return a.Task.Outcome.EndedAt.Compare(b.Task.Outcome.EndedAt) })
	return mail
}

func (t *Task) unread(s *state) Result {
	result := Result{Task: s.Snapshot, view: t.output.view(), since: s.modelRead()}
	if s.modelCursor != "" {
		const least = 128
		result.Partial = result.view.Digest(result.since, least).TotalBytes < result.view.Digest(linelog.Cursor{}, least).TotalBytes
	}
	return result
}

// Commit marks the finished tasks delivered and removes their chips. It skips
// ids that are unknown, another chat's or still working.
func (m *Manager) Commit(chatID string, ids []string) {
	m.name(chatID)
	for _, id := range ids {
		if t, err := m.Find(id); err == nil && t.chat.id == chatID {
			t.commit()
		}
	}
	m.trim(chatID)
}

func (t *Task) commit() {
	t.update(func(s *state) {
		if s.undelivered() { // its output was attached, so the model has read it
			s.modelCursor = t.output.view().End().String()
		}
		if finished(s) {
			s.deliver(true)
		}
	})
}

// Dismiss removes a finished task's chip; its result is then never attached.
// Repeating it is harmless.
func (t *Task) Dismiss() error {
	if !finished(t.state.Load()) {
		return fmt.Errorf("%w: task %q is still working; cancel it first", ErrWrongState, t.id)
	}
	t.update(func(s *state) { s.chip = chipRemoved })
	t.manager.trim(t.chat.id)
	return nil
}

func (s *state) wakeDue() bool { return s.Pending && s.Delivery == Wake && !s.woken && !s.unanswered }

// ClaimWakes returns the chat's pending tasks that ask to wake it, each only
// once in its life, for which mine is true of the Spec's Origin. A task from an
// earlier server has the origin 0.
func (m *Manager) ClaimWakes(chatID string, mine func(origin int) bool) (ids []string) {
	for _, t := range m.tasksOf(chatID) {
		if t.state.Load().wakeDue() && mine(t.origin) {
			t.update(func(s *state) {
				if s.wakeDue() {
					s.woken, ids = true, append(ids, s.ID)
				}
			})
		}
	}
	return ids
}
