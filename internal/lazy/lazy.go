// Package lazy puts work off until its first use, so that a start of the binary does not pay for it.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression once, and panics if it is invalid.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
