//go:build unix

package tasks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheOperatorAtTheEndIsATrailingAmpersand(t *testing.T) {
	for command, want := range map[string]string{
		"a &":                   "a",
		"a&\n\n":                "a",
		"a & b &":               "a & b",
		"a >log 2>&1 & # note":  "a >log 2>&1   # note",
		"cat <<E &\nx &\nE":     "cat <<E  \nx &\nE",
		"((echo a); sleep 2) &": "((echo a); sleep 2)",
	} {
		script, found := withoutAmpersand(command)

		assert.True(t, found, command)
		assert.Equal(t, want, strings.TrimSpace(script))
	}
	for _, command := range []string{"a & b", "a &&", `a \&`, "a '&'", "a # &", "(a &)", "cat <<E\nx &", "&", "a |&"} {
		script, found := withoutAmpersand(command)

		assert.False(t, found, command)
		assert.Equal(t, command, script)
	}
}
