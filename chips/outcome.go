package chips

import (
	"fmt"
	"strings"

	"github.com/chipd/chipd/tasks"
)

// Outcome tells the model how a task stands, as a phrase that follows its
// subject: "exited with code 1", "timed out", "is still running".
func Outcome(s tasks.Snapshot) string {
	switch o := s.Outcome; {
	case o == nil && s.Phase == tasks.WaitingForInput:
		return "is waiting for input"
	case o == nil && s.Phase == tasks.WaitingForApproval:
		return "is waiting for the user's approval"
	case o == nil && s.Phase == tasks.Stopping:
		return "is being stopped"
	case o == nil:
		return "is still running"
	case o.NeverRan:
		return whyNeverRan(o)
	case o.Reason == tasks.ReasonCancelled:
		return "was cancelled"
	case o.Reason == tasks.ReasonTimedOut:
		return "timed out"
	case o.Reason == tasks.ReasonInterrupted:
		return "was interrupted when its terminal server stopped"
	case o.Exit == nil:
		return "ended without an exit code"
	case o.Exit.Signal != "":
		return "was killed by " + o.Exit.Signal
	default:
		return fmt.Sprintf("exited with code %d", o.Exit.Code)
	}
}

func whyNeverRan(o *tasks.Outcome) string {
	switch {
	case o.ByModel:
		return "was cancelled before it ran"
	case o.Reason == tasks.ReasonCancelled:
		return "never ran, because the user said no"
	case o.Reason == tasks.ReasonTimedOut:
		return "never ran, because the user did not answer in ten minutes"
	case o.Why != "":
		return "never ran, because " + oneLine(strings.TrimSuffix(o.Why, "."), maxSaid)
	default:
		return "never ran, because it could not be started or its terminal server stopped"
	}
}

// Notice tells the model, in one sentence of Markdown, that a task was
// cancelled, so that it stops waiting.
func Notice(s tasks.Snapshot) string {
	what, said := "was cancelled", ""
	if s.Outcome != nil && s.Outcome.NeverRan {
		what = whyNeverRan(s.Outcome)
		said = Said(s.Outcome.Why)
	}
	return fmt.Sprintf("Task %s (%s) %s, and no result will come.", taskName(s.ID), codeSpan(taskLabel(s)), what) + said
}

// maxSaid is as much as the protocol takes for a refusal's message.
const maxSaid = 2048

// Said passes on what the person wrote as they refused, to follow another sentence on its line.
func Said(message string) string {
	if message == "" {
		return ""
	}
	return " The user's message: " + oneLine(message, maxSaid)
}
