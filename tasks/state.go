package tasks

import "time"

// state is everything about a task that changes. A published one is immutable,
// and Task.update makes its successor.
type state struct {
	facts
	stage    stage
	delivery delivery
	custody  custody

	backgroundings int // how often its waits were ended by moving it to the background
	idles          idles
	asLaunched     *Snapshot // nil until it has a process
	dropped        *Dropped  // set if what it held last was not done

	problems       Problems
	problemsClosed bool // an editor is no longer to show them in their files
	run            latestRun
	idleLines      int // of its log, when it last became watching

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

// A stage is a part of a task's life, with only what is valid in it. A task
// moves through them in this order, and may leave some out:
//
//	created → awaitingApproval → launching → running → stopping → finished
type stage interface {
	// describe fills in what the stage shows of itself.
	describe(*Snapshot)
}

// created has its id, its folder and its place among the working, but no process.
type created struct{ spec *Spec }

// launching is being given its process, under no lock.
type launching struct {
	approved bool   // it has waited for that, and so is listed already
	stopFor  Reason // set if it is to be stopped as soon as that is there
}

// process is what a task has while it is running or stopping.
type process struct {
	terminal terminal
	spec     *Spec
	problems *problemFinder
	signals  sentSignals
	lastLine string
}

// running has a process that nobody has asked to stop.
type running struct {
	process
	prompt   *Prompt
	unsure   bool // of that prompt
	ready    bool
	watching bool
	held     *held
}

// stopping has processes that are being ended.
type stopping struct {
	process
	cause Reason // empty if the command had exited before
}

// finished has its outcome, for good.
type finished struct {
	outcome *Outcome
	lines   int     // of its log; zero if that is not known
	chatDir *string // the chat's directory as the task ended; nil if that is not known
	ending  string  // its last raw output, for a view in colour; never stored, and dropped with its chip
}

func (created) describe(s *Snapshot)    { s.Phase = Running }
func (launching) describe(s *Snapshot)  { s.Phase = Running }
func (p stopping) describe(s *Snapshot) { s.Phase, s.LastLine = Stopping, p.lastLine }
func (f finished) describe(s *Snapshot) { s.Outcome = f.outcome }

func (r running) describe(s *Snapshot) {
	s.Prompt, s.LastLine, s.Watching = r.prompt, r.lastLine, r.watching
	s.PromptUnsure = r.prompt != nil && r.unsure
	switch {
	case r.held != nil:
		s.Phase, s.Approval = WaitingForApproval, r.held.approval
	case r.prompt != nil:
		s.Phase = WaitingForInput
	case r.ready:
		s.Phase = Ready
	default:
		s.Phase = Running
	}
}

// custody says whether a task's record is this server's to write.
type custody int

const (
	owned    custody = iota
	borrowed         // its server is gone, and this one only shows it
	ceded            // it was borrowed, and another server has adopted it; it can only be read, by id
	deleted          // it was owned, and is no longer to be stored
)

// derive sets what follows from the rest, so that nothing can disagree.
func (s *state) derive() {
	if stage, is := s.stage.(finished); is && s.delivery.chip == chipRemoved {
		stage.ending = ""
		s.stage = stage
	}
	s.snapshot = Snapshot{
		ID: s.id, ChatID: s.chatID, Command: s.command, Dir: s.dir, Intent: s.intent, Delivery: s.delivery.mode,
		Backgrounded: s.backgrounded, PID: s.pid, StartedAt: s.startedAt, URL: s.url, Problems: s.problems, Dropped: s.dropped,
	}
	s.stage.describe(&s.snapshot)
	if s.snapshot.Watching || s.run.ended && !s.finished() {
		s.snapshot.LastRun = s.run.result
	}
	s.delivery.status = s.snapshot.Status()
	s.snapshot.Pending, s.snapshot.Delivered = s.delivery.pending(), s.delivery.heard
}

func (s *state) finished() bool {
	_, is := s.stage.(finished)
	return is
}

func (s *state) stopping() bool {
	_, is := s.stage.(stopping)
	return is
}

// process returns false in the stages that have none.
func (s *state) process() (process, bool) {
	switch stage := s.stage.(type) {
	case running:
		return stage.process, true
	case stopping:
		return stage.process, true
	}
	return process{}, false
}

// changeProcess does nothing in the stages that have none.
func (s *state) changeProcess(change func(*process)) {
	switch stage := s.stage.(type) {
	case running:
		change(&stage.process)
		s.stage = stage
	case stopping:
		change(&stage.process)
		s.stage = stage
	}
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
	return s.custody == owned || s.custody == borrowed
}

func (s *state) hasChip() bool { return s.listed() && s.delivery.chip == chipShown }

// stopCause is empty unless the task is being stopped before its command has exited.
func (s *state) stopCause() Reason {
	stage, _ := s.stage.(stopping)
	return stage.cause
}
