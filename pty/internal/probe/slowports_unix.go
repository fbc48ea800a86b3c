//go:build unix

package probe

import "time"

const (
	// portPatience is how long a search for ports may hold up its caller, and so a cancel.
	portPatience = 200 * time.Millisecond
	maxPortPause = 2 * time.Second
)

// slowPorts runs a search that may be slow beside its caller, one at a time, and
// pauses twenty times as long as one took.
type slowPorts struct {
	last    portSearch
	pending chan portSearch // nil unless a search is under way
}

type portSearch struct {
	ports []int
	next  time.Time
}

// ask returns the ports of the last search that has ended. search must end by itself.
func (s *slowPorts) ask(search func() []int) []int {
	if s.pending == nil {
		began := time.Now()
		if began.Before(s.last.next) {
			return s.last.ports
		}
		found := make(chan portSearch, 1)
		s.pending = found
		go func() {
			ports := search()
			found <- portSearch{ports, time.Now().Add(min(20*time.Since(began), maxPortPause))}
		}()
	}
	select {
	case s.last = <-s.pending:
		s.pending = nil
	case <-time.After(portPatience):
	}
	return s.last.ports
}
