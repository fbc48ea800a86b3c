//go:build !linux

package store

import "os"

// replace moves a file over another in one step.
func replace(from, to string) error { return os.Rename(from, to) }
