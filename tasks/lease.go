package tasks

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// leaseLife is how long a prompt or a reply may take to be sent before its
	// results are offered to the next.
	leaseLife = 10 * time.Minute
	// maxLeases is how many a client may have when it asks for a leased reply.
	maxLeases = 4096
)

// Claim says what Manager.Prepare is to collect, and for whom.
type Claim struct {
	ChatID string
	Tasks  []*Task // if not nil, these with all their output, in place of what is undelivered
	Lease  bool    // keep it from every other Prepare, until the lease ends
	Origin int     // the client; see ReleaseAll
	// Reply, if set, is a tool's reply that the lease holds too. It is called once,
	// under no lock, when the lease ends: with true if that was by a commit.
	Reply func(committed bool)
}

// Lease holds results for one prompt or reply that is being sent. It ends with
// Manager.CommitLease, Release or ReleaseAll, or after ten minutes.
type Lease struct {
	ID string

	table  *leaseTable
	chatID string
	origin int
	reply  func(committed bool) // may be nil
	expiry *time.Timer

	// These are guarded by the lease table's lock.
	tasks  []*Task
	alerts map[*Task]alert // for those that it took while they worked
}

// leaseTable hands a chat's results to prompts, and to only one at a time if they
// take leases. But for those of replies, there are never more leases than tasks.
type leaseTable struct {
	registry *registry

	mu   sync.Mutex // held through a Prepare, so that of two the first gets all
	byID map[string]*Lease
}

// Prepare returns what no lease holds of the claim, with a new lease for it if
// one was asked for. It reads only the newest output of working tasks, and does
// not adopt the chat.
func (m *Manager) Prepare(claim Claim) (Undelivered, *Lease) {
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
		lease = &Lease{
			ID: "l" + rand.Text(), table: table, chatID: claim.ChatID, origin: claim.Origin, reply: claim.Reply,
			alerts: map[*Task]alert{},
		}
		defer table.keep(lease)
	}
	if claim.Tasks == nil {
		return table.collect(claim.ChatID, lease), lease
	}
	var due Undelivered
	for _, t := range claim.Tasks {
		result := t.Result()
		if result.Task.Outcome != nil {
			if _, free := t.take(lease, (*state).finished); !free {
				continue
			}
		}
		due.Results = append(due.Results, result)
	}
	return due, lease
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
	if !lease.empty() {
		table.byID[lease.ID] = lease
		lease.expiry = time.AfterFunc(leaseLife, func() { table.releaseWhere(func(l *Lease) bool { return l == lease }) })
	}
}

func (l *Lease) empty() bool { return len(l.tasks) == 0 && l.reply == nil }

// AdmitLease fails with ErrLimit if the client has left too many leases open.
func (m *Manager) AdmitLease(origin int) error {
	m.leases.mu.Lock()
	defer m.leases.mu.Unlock()
	open := 0
	for _, lease := range m.leases.byID {
		if lease.origin == origin {
			open++
		}
	}
	if open >= maxLeases {
		return fmt.Errorf("%w: %d leases are open; commit or release them", ErrLimit, open)
	}
	return nil
}

// Narrow gives back all tasks of the lease but those with the ids, such as the
// results that did not fit. A lease that holds nothing has ended.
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
	if l.empty() && l.expiry != nil {
		l.expiry.Stop()
		delete(l.table.byID, l.ID)
	}
}

// CommitLease is Commit for what was sent under the lease, which it ends. Nil ids
// stand for all the results that the lease still holds.
func (m *Manager) CommitLease(chatID, leaseID string, ids []string) {
	held, reply := m.leases.commitAlerts(chatID, leaseID)
	if reply != nil {
		reply(true)
	}
	if ids == nil {
		ids = held
	}
	m.Commit(chatID, ids)
	m.Release(leaseID)
}

// commitAlerts commits the alerts of the chat's lease. It takes its reply from it,
// and returns that with the ids of its other tasks.
func (table *leaseTable) commitAlerts(chatID, leaseID string) (others []string, reply func(bool)) {
	table.mu.Lock()
	defer table.mu.Unlock()
	lease, ok := table.byID[leaseID]
	if !ok || lease.chatID != chatID {
		return nil, nil
	}
	for _, t := range lease.tasks {
		if sent, isAlert := lease.alerts[t]; isAlert {
			t.commitAlert(sent)
		} else {
			others = append(others, t.id)
		}
	}
	reply, lease.reply = lease.reply, nil
	return others, reply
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
	var replies []func(bool)
	table.mu.Lock()
	for _, lease := range table.byID {
		if !matches(lease) {
			continue
		}
		if lease.reply != nil {
			replies, lease.reply = append(replies, lease.reply), nil
		}
		lease.narrow(nil)
	}
	table.mu.Unlock()
	for _, reply := range replies {
		reply(false)
	}
}
