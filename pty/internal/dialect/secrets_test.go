package dialect

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlySecretsThatAreSpelledOutCountAsWritten(t *testing.T) {
	for text, want := range map[string][]string{
		`TOKEN=a"b c"'$d' make; OTHER=e`: {"TOKEN=ab c$d"},
		`TOKEN=<(cat key) make`:          nil,
		`TOKEN=$(cat key) make`:          nil,
		`TOKEN=$OTHER make`:              nil,
	} {
		script := Script{Shell: "/bin/bash", Text: text, IsSecret: func(name string) bool { return strings.Contains(name, "TOKEN") }}

		assert.Equal(t, want, script.WrittenSecrets(), text)
	}
}
