//go:build unix

package agenttest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEndOfATurnShowsTheChips(t *testing.T) {
	u := newUser(t, "codex", "gemini")
	u.setUp()
	s := u.open(u.interactive...)
	s.await(u.ready)

	first := s.say()
	arguments := P{"command": failure("alpha"), "run_in_background": true}
	if *agentName == "codex" {
		arguments["wake_on_exit"] = true
	}
	first.call("execute", arguments)
	first.send("", nil)

	s.await(`chipd chips: [?…] alpha.* · (Running|Waiting for input)`)
	if *agentName == "codex" {
		u.letFail("alpha")
		first.next()
		first.assertTimes(1, "[chipd] A background command has finished.")
		first.assertTimes(1, "alpha-42")
		first.send("", nil)
		assert.NotContains(t, s.await(`\[chipd\] A background command`), "alpha-42")
	}
}
