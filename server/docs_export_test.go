//go:build unix

package server

import (
	"maps"
	"slices"
)

// HandledMethods lets the tests of the docs see the table of handlers.
func HandledMethods() []string { return slices.Sorted(maps.Keys(handlers)) }
