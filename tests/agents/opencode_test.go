//go:build unix

package agenttest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/wire"
)

func TestOpencodeDrawsChipsAtItsPrompt(t *testing.T) {
	u := newUser(t, "opencode")
	u.setUp()
	s := u.open("opencode")
	s.await("Ask anything")
	first := s.say()
	// choose opens the first chip's actions, and takes the first that matches.
	choose := func(chip, shown, action string) {
		s.await(chip + `(?s:.*)/chips`)
		s.press("C-x", "k")
		s.await(`Chips +esc`)
		s.press("Enter")
		s.awaitGone(`Chips +esc`)
		s.await(shown)
		s.write(action)
		s.await(action + `(?s:.*)` + action)
		s.press("Enter")
	}

	first.send("execute", P{"command": "sleep 600", "timeout": "50s"})
	choose(`… sleep 600 · Running`, "Cancel", "Cancel")
	first.next()
	first.assertTimes(1, "The user cancelled it")

	first.send("execute", P{"command": "echo granted-$((6 * 7))", "needs": []string{"network"}, "timeout": "50s"})
	choose(`\? echo granted.* · Waiting for approval`, `Run this in(?s:.*)use the network(?s:.*)Refuse`, "Allow")
	first.next()
	first.assertTimes(1, "granted-42")

	first.execute(askPassword)
	s.tmux("pipe-pane", "cat > "+u.path("drawn"))
	choose(`\? secret.* · Password:`, "Answer", "Answer")
	s.await("Typing is hidden")
	s.write("open-sesame-77")
	s.press("Enter")
	s.await(`✓ secret`)
	first.call("process_output", P{"process_id": u.awaitChip("secret", func(wire.Chip) bool { return true }).TaskID})
	first.assertTimes(1, "length-14")
	first.assertTimes(0, "sesame")
	assert.NotContains(t, u.read("drawn"), "sesame")

	first.startFailure("beta")
	u.letFail("beta")
	choose(`✗ beta`, "Dismiss", "Dismiss")
	s.awaitGone(`/chips`)

	first.startFailure("alpha")
	first.send("", nil)
	choose(`\? alpha`, "Answer", "Answer")
	s.await(`alpha.* esc(?s:.*)submit`)
	s.press("Enter")
	s.await(`✗ alpha.* · Exited with code 3`)
	second := s.say()
	second.assertTimes(1, "alpha-42")
	second.assertTimes(0, "beta-42")
	second.send("", nil)
	s.awaitGone(`/chips`)
}
