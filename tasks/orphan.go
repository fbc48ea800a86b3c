package tasks

import (
	"time"

	"github.com/chipd/chipd/tasks/internal/linelog"
	"github.com/chipd/chipd/tasks/internal/store"
)

// The size that the terminal view of a stored task is given.
const storedCols, storedRows = 120, 40

// taskIndex holds tasks by their folders, to be compared with the store's orphans.
type taskIndex map[string]*Task

func indexTasks(tasks []*Task) taskIndex {
	index := make(taskIndex, len(tasks))
	for _, t := range tasks {
		index[t.folder] = t
	}
	return index
}

func (index taskIndex) owns(folder string) bool {
	t, ok := index[folder]
	return ok && t.state.Load().ownership == owned
}

// refresh returns the orphan as a borrowed task, new or brought up to date, and
// takes it out of the index. It returns nil for one that has expired.
func (index taskIndex) refresh(m *Manager, orphan store.Entry) *Task {
	stored := restore(orphan)
	if stored.expired(time.Now()) {
		return nil
	}
	end := stored.stage.(finished)
	log := linelog.Open(orphan.Folder, end.lines)
	if orphan.Record.Outcome == nil {
		end.outcome.LastLines = log.View(nil).Last(tooltipLines)
	}
	t, ok := index[orphan.Folder]
	if !ok {
		return addOrphan(m, orphan, stored, log)
	}
	delete(index, orphan.Folder)
	t.update(func(s *state) {
		// Only these can have changed in another server's hands.
		s.delivery.reload(stored.delivery)
		if stored.unfixed == (Problems{}) {
			s.closeProblems()
		}
		s.ownership = borrowed
	})
	return t
}

func addOrphan(m *Manager, orphan store.Entry, stored state, log *linelog.Log) *Task {
	t := &Task{
		manager: m, id: stored.id, chatID: stored.chatID, chatTitle: orphan.Record.ChatTitle, folder: orphan.Folder,
		output: &output{log: log, cols: storedCols, rows: storedRows},
	}
	t.setFirstState(stored)
	// Two servers can each have let a client choose the same id.
	for !m.registry.addStored(t) {
		t.id = NewID()
		stored.id = t.id
		t.setFirstState(stored)
	}
	return t
}

// cedeRest gives up the borrowed tasks that were not found among the orphans.
func (index taskIndex) cedeRest() {
	for _, t := range index {
		if t.state.Load().ownership == borrowed {
			t.update(func(s *state) { s.ownership = ceded })
		}
	}
}
