package tasks

import (
	"time"

	"github.com/chipd/chipd/tasks/internal/guess"
)

// A stage is a part of a task's life, with only what is valid in it. A task
// moves through them in this order, and may leave some out:
//
//	created → awaitingApproval → launching → running → stopping → finished
//
// Only the methods in this file assign state.stage, and they run within
// Task.update. Each does nothing in a stage that it does not name.
type stage interface {
	// describe fills in what the stage shows of itself.
	describe(*Snapshot)
}

// created has its id, its folder and its place among the working, but no process.
type created struct{ spec *Spec }

// awaitingApproval has a chip, and no process until a person says yes.
type awaitingApproval struct {
	spec     *Spec
	approval *Approval
}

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
	lines    int
}

// running has a process that nobody has asked to stop.
type running struct {
	process
	guess    guess.State
	proposal *proposal // nil unless a person is being asked
}

// stopping has processes that are being ended.
type stopping struct {
	process
	cause Reason // empty if the command had exited before
}

// finished has its outcome, for good.
type finished struct {
	outcome *Outcome
	lines   int          // of its log; zero if that is not known
	carry   *storedCarry // the chat's as the task ended; nil if that is not known
	ending  string       // its last raw output, for a view in colour; never stored, and dropped with its chip
}

// askToLaunch moves created to awaitingApproval.
func (s *state) askToLaunch(approval *Approval) {
	if stage, is := s.stage.(created); is {
		s.stage = awaitingApproval{stage.spec, approval}
		s.delivery.showChip()
	}
}

// beginLaunch moves created to launching, or with approved awaitingApproval. It
// then returns the spec, and with it the sole right to launch; otherwise nil.
func (s *state) beginLaunch(approved bool) (spec *Spec) {
	if stage, is := s.stage.(created); is && !approved {
		spec, s.stage = stage.spec, launching{}
	} else if stage, is := s.stage.(awaitingApproval); is && approved {
		spec, s.stage = stage.spec, launching{approved: true}
	}
	return spec
}

// endLaunch moves launching to running, and on to stopping if that was asked for meanwhile.
func (s *state) endLaunch(first running) {
	stopFor := s.stage.(launching).stopFor
	s.stage = first
	s.derive()
	s.asLaunched = new(s.snapshot)
	if stopFor != "" {
		s.stop(stopFor)
	}
}

// stop ends a task early, and the first cause wins. One that has not begun to launch
// finishes. A running one moves to stopping, which its runner acts on; if its shell has
// exited, that stays the cause, and only what it left behind is ended.
func (s *state) stop(cause Reason) {
	switch stage := s.stage.(type) {
	case created, awaitingApproval:
		s.neverRun(Outcome{Reason: cause})
	case launching:
		if stage.stopFor == "" {
			stage.stopFor = cause
			s.stage = stage
		}
	case running:
		if stage.terminal.Exit() != nil {
			cause = ""
		}
		s.stage = stopping{process: stage.process, cause: cause}
	}
}

// neverRun moves created, awaitingApproval or launching to finished. Only who has the
// right to launch may call it in the last of these.
func (s *state) neverRun(outcome Outcome) {
	switch s.stage.(type) {
	case created, awaitingApproval, launching:
		outcome.NeverRan, outcome.EndedAt = true, time.Now().Round(0)
		s.stage = finished{outcome: &outcome}
	}
}

// finish moves running or stopping to finished. It is the runner's to call.
func (s *state) finish(end finished) { s.stage = end }

// changeSpec changes a copy of what created is to launch.
func (s *state) changeSpec(change func(*Spec)) {
	if stage, is := s.stage.(created); is {
		spec := *stage.spec
		change(&spec)
		s.stage = created{&spec}
	}
}

func (s *state) changeRunning(change func(*running)) {
	if stage, is := s.stage.(running); is {
		change(&stage)
		s.stage = stage
	}
}

// changeProcess changes what running and stopping have in common.
func (s *state) changeProcess(change func(*process)) {
	s.changeRunning(func(stage *running) { change(&stage.process) })
	if stage, is := s.stage.(stopping); is {
		change(&stage.process)
		s.stage = stage
	}
}

// dropEnding frees the raw output that finished has kept.
func (s *state) dropEnding() {
	if stage, is := s.stage.(finished); is {
		stage.ending = ""
		s.stage = stage
	}
}

func (created) describe(s *Snapshot)            { s.Phase = Running }
func (a awaitingApproval) describe(s *Snapshot) { s.Phase, s.Approval = WaitingForApproval, a.approval }
func (launching) describe(s *Snapshot)          { s.Phase = Running }
func (p stopping) describe(s *Snapshot)         { s.Phase, s.LastLine, s.Lines = Stopping, p.lastLine, p.lines }
func (f finished) describe(s *Snapshot)         { s.Outcome = f.outcome }

func (r running) describe(s *Snapshot) {
	s.Prompt, s.LastLine, s.Lines, s.Watching = (*Prompt)(r.guess.Prompt), r.lastLine, r.lines, r.guess.Watching
	s.PromptUnsure = s.Prompt != nil && r.guess.Unsure
	switch {
	case r.proposal != nil:
		s.Phase, s.Approval = WaitingForApproval, r.proposal.approval
	case s.Prompt != nil:
		s.Phase = WaitingForInput
	case r.guess.Ready:
		s.Phase = Ready
	default:
		s.Phase = Running
	}
}
