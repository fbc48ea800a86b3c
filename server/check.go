package server

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/server/internal/reply"
)

const (
	leastBudget    = reply.LeastMaxBytes
	greatestBudget = reply.GreatestMaxBytes
	greatestSize   = 1000 // columns or rows
	forever        = 100 * 365 * 24 * time.Hour
)

var taskIDPattern = lazy.Regexp(`^[A-Za-z0-9_.:-]+$`)

// checker checks the ranges of params and applies their defaults. It keeps the
// first complaint.
type checker struct{ err error }

func (c *checker) complain(format string, args ...any) {
	if c.err == nil {
		c.err = rpc.Invalid(format, args...)
	}
}

func (c *checker) number(name string, value *int, byDefault, least, greatest int) int {
	switch {
	case value == nil:
		return byDefault
	case *value < least && greatest == math.MaxInt:
		c.complain("%s must be at least %d, not %d", name, least, *value)
	case *value < least || *value > greatest:
		c.complain("%s must be from %d to %d, not %d", name, least, greatest, *value)
	}
	return *value
}

func (c *checker) duration(name string, ms *int64, byDefault time.Duration) time.Duration {
	if ms == nil {
		return byDefault
	}
	if *ms < 0 {
		c.complain("%s must be at least 0, not %d", name, *ms)
	}
	return time.Duration(min(*ms, forever.Milliseconds())) * time.Millisecond
}

// pattern returns nil for the empty expression.
func (c *checker) pattern(name, expression string) *regexp.Regexp {
	pattern, err := reply.Pattern(name, expression)
	c.err = cmp.Or(c.err, err)
	return pattern
}

// text checks a string that goes to the operating system.
func (c *checker) text(name, value string) string {
	if at := strings.IndexByte(value, 0); at >= 0 {
		c.complain("%s must not hold a NUL character, as it does at byte %d", name, at)
	}
	return value
}

func (c *checker) env(name string, env map[string]*string) map[string]*string {
	for variable, value := range env {
		if variable == "" || strings.ContainsAny(variable, "=\x00") {
			c.complain("%s has %.80q, which is no name for a variable", name, variable)
		} else if value != nil {
			c.text(fmt.Sprintf("%s.%.80s", name, variable), *value)
		}
	}
	return env
}

// taskID returns "" for none.
func (c *checker) taskID(id *string) string {
	if id == nil {
		return ""
	}
	if len(*id) > 128 || !taskIDPattern().MatchString(*id) {
		c.complain("taskId must match [A-Za-z0-9_.:-]{1,128}, not %.200q", *id)
	}
	return *id
}
