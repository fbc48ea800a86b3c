package tasks

import "time"

// state is everything about a task that changes. A published one is immutable,
// and Task.update makes its successor.
type state struct {
	facts
	stage     stage
	delivery  delivery
	ownership ownership

	backgroundings int // how often its waits were ended by moving it to the background
	idles          idles
	asLaunched     *Snapshot // nil until it has a process
	allowedBy      string
	dropped        *Dropped // set if its last proposal was not done

	programEnd *Outcome // of an Exec that has exited; see AwaitProgram

	problems  Problems
	unfixed   Problems // those of them that an editor is still to show in their files
	run       latestRun
	idleLines int // of its log, when it last became watching

	snapshot Snapshot      // derived from all the above
	replaced chan struct{} // closed when the next state is published
}

// facts hold in every stage. Their texts are masked.
type facts struct {
	id, chatID           string
	command, dir, intent string
	backgrounded         bool
	pid                  int // zero until it is launched
	startedAt            time.Time
	url                  string
}

// ownership says whether a task's record is this server's to write.
type ownership int

const (
	owned    ownership = iota
	borrowed           // its server is gone, and this one only shows it
	ceded              // it was borrowed, and another server has adopted it; it can only be read, by id
	deleted            // it was owned, and is no longer to be stored
)

// derive sets what follows from the rest, so that nothing can disagree.
func (s *state) derive() {
	if s.delivery.chip == chipRemoved {
		s.dropEnding()
	}
	s.snapshot = Snapshot{
		ID: s.id, ChatID: s.chatID, Command: s.command, Dir: s.dir, Intent: s.intent, Delivery: s.delivery.mode,
		Backgrounded: s.backgrounded, PID: s.pid, StartedAt: s.startedAt, URL: s.url, Problems: s.problems, Dropped: s.dropped,
		AllowedBy: s.allowedBy,
	}
	s.stage.describe(&s.snapshot)
	if s.snapshot.Watching || s.run.ended && !s.finished() {
		s.snapshot.LastRun = s.run.result
	}
	s.snapshot.RunEnded = s.run.ended && s.idles.count > 0 && s.snapshot.Phase == Running && !s.finished()
	s.delivery.status = s.snapshot.Status()
	s.snapshot.Pending, s.snapshot.Delivered = s.delivery.pending(), s.delivery.delivered
}

func (s *state) finished() bool {
	_, is := s.stage.(finished)
	return is
}

func (s *state) stopping() bool {
	_, is := s.stage.(stopping)
	return is
}

// stopCause is empty unless the task is being stopped before its command has exited.
func (s *state) stopCause() Reason {
	stage, _ := s.stage.(stopping)
	return stage.cause
}

// running returns the zero value in any other stage.
func (s *state) running() running {
	stage, _ := s.stage.(running)
	return stage
}

// ending reports whether the runner has more pressing work than looking.
func (s *state) ending() bool {
	stage, is := s.stage.(running)
	return !is || stage.terminal.Exit() != nil
}

// process returns false in the stages that have none.
func (s *state) process() (process, bool) {
	if stage, is := s.stage.(stopping); is {
		return stage.process, true
	}
	stage, is := s.stage.(running)
	return stage.process, is
}

// listed reports whether clients may be told of the task. One whose launch can
// still be refused, or has been, is neither listed nor stored.
func (s *state) listed() bool {
	switch stage := s.stage.(type) {
	case created:
		return false
	case launching:
		return stage.approved
	}
	return s.ownership == owned || s.ownership == borrowed
}

func (s *state) hasChip() bool { return s.listed() && s.delivery.chip == chipShown }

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
	was, is := old.running().guess, s.running().guess
	if is.Ready && !was.Ready || is.Watching && !was.Watching {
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
