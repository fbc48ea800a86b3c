package tasks

import (
	"crypto/rand"
	"slices"
	"sync"
	"time"
)

// leaseLife is how long a prompt may take to be sent before its results are
// offered to the next.
const leaseLife = 10 * time.Minute

// Claim says what Manager.Prepare is to collect, and for whom.
type Claim struct {
	ChatID string
	Tasks  []*Task // if not nil, these with all their output, in place of the chat's mail
	Lease  bool    // keep it from every other Prepare, until the lease ends
	Origin int     // the client; see ReleaseAll
}

// Lease holds results for one prompt that is being sent. It ends with
// Manager.Release or ReleaseAll, or after ten minutes.
type Lease struct {
	ID string

	table  *leaseTable
	origin int
	expiry *time.Timer

	// These are guarded by the lease table's lock.
	tasks  []*Task
	alerts map[*Task]alert // for those that it took while they worked
}

// leaseTable hands a chat's results to prompts, and to only one at a time if they
// take leases. There are never more leases than tasks.
type leaseTable struct {
	registry *registry

	mu   sync.Mutex // held through a Prepare, so that of two the first gets all
	byID map[string]*Lease
}

// Prepare returns what no lease holds of the claim, with a new lease for it if
// one was asked for. It reads only the newest output of working tasks, and does
// not adopt the chat.
func (m *Manager) Prepare(claim Claim) (Mail, *Lease) {
	if claim.Lease {
		for _, t := range m.registry.tasksOf(claim.ChatID) {
			t.updateProblems()
		}
	}
	table := m.leases
	table.mu.Lock()
	defer table.mu.Unlock()
	var lease *Lease
	if claim.Lease {
		lease = &Lease{ID: "l" + rand.Text(), table: table, origin: claim.Origin, alerts: map[*Task]alert{}}
		defer table.keep(lease)
	}
	if claim.Tasks == nil {
		return table.collect(claim.ChatID, lease), lease
	}
	var mail Mail
	for _, t := range claim.Tasks {
		result := t.Result()
		if result.Task.Outcome != nil {
			if _, free := t.take(lease, (*state).finished); !free {
				continue
			}
		}
		mail.Pending = append(mail.Pending, result)
	}
	return mail, lease
}

// take returns the task's state if that is due and no lease holds the task, and
// then gives it to this lease unless that is nil. A lease needs its lease table's lock.
func (t *Task) take(lease *Lease, due func(*state) bool) (s *state, ok bool) {
	s = t.state.Load()
	ok = due(s) && s.delivery.lease == nil
	if !ok || lease == nil {
		return s, ok
	}
	s = t.update(func(s *state) { ok = due(s) && s.delivery.takeLease(lease) })
	if ok {
		lease.tasks = append(lease.tasks, t)
	}
	return s, ok
}

// keep remembers a lease that holds anything. It needs table.mu.
func (table *leaseTable) keep(lease *Lease) {
	if len(lease.tasks) > 0 {
		table.byID[lease.ID] = lease
		lease.expiry = time.AfterFunc(leaseLife, func() { lease.Narrow(nil) })
	}
}

// Narrow gives back all that the lease holds but the tasks with the ids, such as
// the results that did not fit. A lease that holds nothing has ended.
func (l *Lease) Narrow(ids []string) {
	l.table.mu.Lock()
	defer l.table.mu.Unlock()
	l.narrow(ids)
}

// narrow needs the lease table's lock.
func (l *Lease) narrow(ids []string) {
	l.tasks = slices.DeleteFunc(l.tasks, func(t *Task) bool {
		if slices.Contains(ids, t.id) {
			return false
		}
		t.update(func(s *state) { s.delivery.endLease(l) })
		delete(l.alerts, t)
		return true
	})
	if len(l.tasks) == 0 && l.expiry != nil {
		l.expiry.Stop()
		delete(l.table.byID, l.ID)
	}
}

// CommitLease is Commit for a prompt that was prepared under the lease, which it
// ends. Nil ids stand for all the results that the lease still holds.
func (m *Manager) CommitLease(chatID, leaseID string, ids []string) {
	held := m.leases.commitAlerts(chatID, leaseID)
	if ids == nil {
		ids = held
	}
	m.Commit(chatID, ids)
	m.Release(leaseID)
}

// commitAlerts commits the lease's alerts in the chat, and returns the ids of its other tasks.
func (table *leaseTable) commitAlerts(chatID, leaseID string) (others []string) {
	table.mu.Lock()
	defer table.mu.Unlock()
	lease, ok := table.byID[leaseID]
	if !ok {
		return nil
	}
	for _, t := range lease.tasks {
		sent, isAlert := lease.alerts[t]
		if !isAlert {
			others = append(others, t.id)
		} else if t.chatID == chatID {
			t.commitAlert(sent)
		}
	}
	return others
}

// Release ends a lease: what has not been committed is offered again. It does
// nothing if there is no such lease, or not any more.
func (m *Manager) Release(leaseID string) {
	m.leases.releaseWhere(func(l *Lease) bool { return l.ID == leaseID })
}

// ReleaseAll ends the leases of a client that has left.
func (m *Manager) ReleaseAll(origin int) {
	m.leases.releaseWhere(func(l *Lease) bool { return l.origin == origin })
}

func (table *leaseTable) releaseWhere(matches func(*Lease) bool) {
	table.mu.Lock()
	defer table.mu.Unlock()
	for _, lease := range table.byID {
		if matches(lease) {
			lease.narrow(nil)
		}
	}
}
