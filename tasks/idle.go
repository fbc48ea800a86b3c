package tasks

import "time"

// idles counts how often a task has become ready or watching.
type idles struct {
	count  int
	latest time.Time
	told   int // the count when the model was last told of the task
}

// idle reports whether the task is ready or watching.
func (s *state) idle() bool { return s.snapshot.Phase == Ready || s.snapshot.Watching }

// countIdle follows each change. Being ready again after a question does not count.
func (s *state) countIdle(old *state) {
	was, _ := old.stage.(running)
	is, _ := s.stage.(running)
	if is.ready && !was.ready || is.watching && !was.watching {
		s.idles.count++
		s.idles.latest = time.Now()
	}
}

// knownIdles returns how many are no news to a wait that begins now. A watcher is
// often done with its next run before the model, having edited a file, asks for it.
func (s *state) knownIdles() int {
	if s.idles.told > 0 && s.snapshot.Watching {
		return s.idles.told
	}
	return s.idles.count
}
