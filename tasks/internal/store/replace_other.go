//go:build !linux

package store

import (
	"os"

	"github.com/chipd/chipd/tasks/internal/fault"
)

// replace moves a file over another in one step.
func replace(from, to string) error {
	return fault.WhileInUse(func() error { return os.Rename(from, to) })
}
