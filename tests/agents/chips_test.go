//go:build unix

package agenttest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/wire"
)

const askPassword = `secret() { read -rsp 'Password: ' word; echo; echo "length-${#word} $word"; }; secret`

func TestChipsPaneBesideAnAgent(t *testing.T) {
	u := newUser(t, "gemini")
	u.setUp()
	s := u.open("chipd", "chips")
	s.await("No chips in")
	first := u.prompt("")

	first.send("execute", P{"command": "sleep 600", "timeout": "50s"})
	s.await(`Gemini CLI\n> . sleep 600 · Running(?s:.*)c cancel`)
	s.press("c")
	first.next()
	first.assertTimes(1, "The user cancelled it")
	s.await("No chips in")

	first.execute(askPassword)
	s.await(`> \? secret.* · Password:(?s:.*)a answer`)
	s.tmux("pipe-pane", "cat > "+u.path("drawn"))
	s.press("a")
	s.await("Typing is hidden")
	s.write("open-sesame-77")
	s.press("Enter")
	s.await(`> ✓ secret`)
	assert.NotContains(t, u.read("drawn"), "sesame")
	first.call("process_output", P{"process_id": u.awaitChip("secret", func(wire.Chip) bool { return true }).TaskID})
	first.assertTimes(1, "length-14")
	first.assertTimes(0, "sesame")
	s.await("No chips in")

	first.call("execute", P{"command": "echo granted-$((6 * 7)); exit 3", "needs": []string{"network"}, "run_in_background": true})
	s.await("a approve")
	s.press("a")
	s.await(`Run this in .*\n +echo granted(?s:.*)use the network(?s:.*)y yes`)
	s.press("y")
	s.await(`> ✗ echo granted.* · Exited with code 3`)
	s.tmux("resize-window", "-x", "34", "-y", "6")
	assert.Len(t, strings.Split(s.await(`^Gemini CLI\n> ✗ echo g[^\n]*… · Exited with code 3\n+d dismiss`), "\n"), 7)
	s.tmux("resize-window", "-x", "100", "-y", "20")
	s.press("o")
	s.await(`granted-42(?s:.*)Press a key`)
	s.press("Space")
	s.await("d dismiss")
	s.press("d")
	s.await("No chips in")
	first.end()
}
