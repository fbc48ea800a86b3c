//go:build unix

package proc

import "slices"

// Descendants returns the live processes below one that takes in orphans,
// parents first. Unlike Family, it costs nothing for the machine's other
// processes. It needs ListsChildren.
func Descendants(root int) (family []Process) {
	seen := map[int]bool{}
	for pending := children(root); len(pending) > 0; pending = pending[1:] {
		pid := pending[0]
		if seen[pid] {
			continue // its parent has just ended, or its id was reused
		}
		seen[pid] = true
		if p, alive := lookUp(pid); alive {
			family = append(family, p)
			pending = append(pending, children(pid)...)
		}
	}
	return family
}

// Occupied reports false only on proof that all the descendants of a leader
// that takes in orphans have left its session. A walk can miss a process that
// forks and exits meanwhile, but that changes the leader's children, or leaves
// one of them dead. So it is true for a leader without children too. It needs
// ListsChildren.
func Occupied(leader int) bool {
	before := children(leader)
	family := Descendants(leader)
	if len(before) == 0 || InSession(family, leader) || !slices.Equal(before, children(leader)) {
		return true
	}
	return slices.ContainsFunc(before, func(pid int) bool {
		p, alive := lookUp(pid)
		return !alive || p.Session == leader
	})
}
