package main

import (
	"context"
	"errors"

	"github.com/chipd/chipd/cmd/chipd/internal/client"
	"github.com/chipd/chipd/cmd/chipd/internal/runner"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// untilInterrupted gives up on the work when the context ends, since a write
// to a full pipe would not notice. The process must exit then.
func (a *app) untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return a.ended(err)
	case <-ctx.Done():
		return a.ended(ctx.Err())
	}
}

// ended takes Ctrl-C and a reader that has had enough, as head has, for quiet ends.
func (a *app) ended(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		a.status = runner.StatusInterrupted
	case errors.Is(err, client.ErrLost) || !system.IsBrokenPipe(err):
		return err
	}
	return nil
}
