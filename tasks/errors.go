package tasks

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Every error of this package but a context's wraps one
// of them, and a refused call has changed nothing.
var (
	ErrInvalid    = errors.New("invalid params")
	ErrNoSuchTask = errors.New("no such task")
	ErrWrongState = errors.New("wrong state")
	ErrLaunch     = errors.New("could not launch")
	ErrLimit      = errors.New("over a limit")
)

// errUnreadable words a failure to read a log that may pass; nil is none.
func errUnreadable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: the output cannot be read just now: %w", ErrLimit, cause)
}
