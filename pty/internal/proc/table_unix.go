//go:build unix

package proc

import (
	"slices"
	"sync"
	"syscall"
	"time"
)

// table is the machine's processes by parent. It is never changed once made.
type table map[int][]Process

// latest lets tasks that look at the same moment share one scan, which costs
// in proportion to all processes of the machine.
var latest struct {
	sync.Mutex
	table   table
	begunAt time.Time
}

// tableSince returns a table whose scan began after the given time.
func tableSince(since time.Time) table {
	latest.Lock()
	defer latest.Unlock()
	if !latest.begunAt.After(since) {
		latest.begunAt = time.Now()
		latest.table = table{}
		for _, p := range scan() {
			latest.table[p.Parent] = append(latest.table[p.Parent], p)
		}
	}
	return latest.table
}

// Family returns the descendants of a session leader, the members of its
// session and their descendants, parents first, without the leader. The leader
// must be the caller or its unreaped child, so that the id names no stranger.
func Family(leader int) []Process {
	return FamilySince(leader, time.Now())
}

// FamilySince is Family as it was at some moment after the given time.
func FamilySince(leader int, since time.Time) []Process {
	return tableSince(since).family(leader)
}

// SessionLives scans the machine for a member of the leader's session, of which
// the group was the first. A scan can miss a process that forks and exits
// meanwhile, so an empty one is repeated; Occupied is exact where it works.
func SessionLives(leader, group int) bool {
	return groupLives(group) || InSession(Family(leader), leader) || InSession(Family(leader), leader)
}

// is reports whether both are the same process, at whatever times.
func (p Process) is(other Process) bool { return p.PID == other.PID && p.Born == other.Born }

// family also holds on to known members that have since lost their ties.
func (t table) family(leader int, known ...Process) []Process {
	var family []Process
	seen := map[int]bool{leader: true}
	var add func(Process)
	add = func(p Process) {
		if seen[p.PID] {
			return
		}
		seen[p.PID] = true
		family = append(family, p)
		for _, child := range t[p.PID] {
			add(child)
		}
	}
	for _, child := range t[leader] {
		add(child)
	}
	for _, orphan := range t.sessionRoots(leader) {
		add(orphan)
	}
	if len(known) > 0 {
		for _, siblings := range t {
			for _, p := range siblings {
				if !seen[p.PID] && slices.ContainsFunc(known, p.is) {
					add(p)
				}
			}
		}
	}
	return family
}

// sessionRoots returns the session's members whose parent is outside it: the
// orphans, where no subreaper has taken them in.
func (t table) sessionRoots(session int) []Process {
	members := map[int]Process{}
	for _, siblings := range t {
		for _, p := range siblings {
			if p.Session == session {
				members[p.PID] = p
			}
		}
	}
	var roots []Process
	for _, p := range members {
		if _, inside := members[p.Parent]; !inside {
			roots = append(roots, p)
		}
	}
	return roots
}

// groupLives cannot miss a process that forks. It counts zombies too, which in a
// Linux container nobody may ever reap. Signal 0 is only a question.
func groupLives(group int) bool { return Portable && group > 1 && syscall.Kill(-group, 0) == nil }
