package reply

import (
	"regexp"

	"github.com/chipd/chipd/internal/rpc"
)

const maxPattern = 64 << 10

// Pattern compiles the named param. The empty expression gives nil.
func Pattern(name, expression string) (*regexp.Regexp, error) {
	if expression == "" {
		return nil, nil
	}
	if len(expression) > maxPattern {
		return nil, rpc.Invalid("%s must have at most %d bytes, not %d", name, maxPattern, len(expression))
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, rpc.Invalid("%s is not a regular expression in RE2 syntax: %.200q: %.200s", name, expression, err)
	}
	return pattern, nil
}
