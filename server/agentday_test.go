//go:build unix

package server_test

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/wire"
)

// The model acts through tools/call alone. The editor only attaches results to
// the next prompt.
func TestAgentsDayThroughToolCallsAlone(t *testing.T) {
	ed := newEditor(t, P{"killGraceMs": long})
	gate, finishTests := ed.gate("tests-may-end")
	passes := `i=0; while [ $((i += 1)) -le 6000 ]; do echo "ok   case_$i"; done`
	ed.write("dev", "exec "+actor(t, "listener"))
	ed.write("check", strings.Join([]string{gate, passes, `echo "FAIL cart_test.go:41: total is 7, want 9"`, passes, "exit 1"}, "\n"))
	ed.write("migrate", `printf 'Reset the database? [y/N] '; read a; echo "reset: $a"`)

	dev := ed.useTool("execute", P{"command": "sh dev", "model_intent": "Starting the dev server", "run_in_background": true, "ready_pattern": "serving at"})
	require.Equal(t, "background_process_id backgrounded=true running=true success=true url", dev.shape())
	assert.Equal(t, wire.Row{Label: "Starting the dev server in the background using sh"}, dev.Row)
	address, err := url.Parse(dev.str("url"))
	require.NoError(t, err)
	connection, err := net.Dial("tcp", address.Host)
	require.NoError(t, err, "ready means that it listens")
	require.NoError(t, connection.Close())

	tests := ed.useTool("execute", P{"command": "sh check", "model_intent": "Running the tests", "timeout": "50ms"})
	require.Equal(t, "background_process_id running=true success=false", tests.shape())
	assert.Equal(t, "Still running sh", tests.Row.Label)
	assert.Empty(t, ed.Prepare().Text)

	finishTests()
	assert.Equal(t, "exit 1", ed.AwaitFinishedChip(tests.id()).Badge)
	nextPrompt := ed.Prepare()
	require.Equal(t, []string{tests.id()}, nextPrompt.TaskIDs)
	assert.Contains(t, nextPrompt.Text, "exited with code 1")
	assert.Contains(t, nextPrompt.Text, "cart_test.go:41: total is 7, want 9")
	assert.NotContains(t, nextPrompt.Text, "case_3000\n")
	ed.Commit(nextPrompt.TaskIDs...)

	found := ed.useTool("process_output", P{"process_id": tests.id(), "pattern": "FAIL|case_3000$", "model_intent": "Searching the test log"})
	assert.Equal(t, "3000: ok   case_3000\n6001: FAIL cart_test.go:41: total is 7, want 9\n9001: ok   case_3000", found.str("output"))
	assert.Equal(t, "Searching the test log", found.Row.Label)

	asked := ed.execute("sh migrate")
	require.Equal(t, P{"text": "Reset the database? [y/N]", "secret": false}, asked.fields["waiting_for_input"])
	answered := ed.useTool("process_input", P{"process_id": asked.id(), "text": "y\n", "wait_timeout": longWait})
	assert.Equal(t, 1, strings.Count(answered.str("output"), "reset: y"))
	assert.Equal(t, "exit_code=0 success=true", answered.shape())

	assert.Regexp(t, "^1 running\n"+dev.id()+" ready at http", ed.useTool("process_list", nil).Text)
	assert.Equal(t, "message running=false success=true", ed.signalProcess(dev.id(), "terminate").shape())
	assert.Regexp(t, "^0 running\n", ed.useTool("process_list", nil).Text)

	lastPrompt := ed.Prepare()
	assert.Empty(t, lastPrompt.Text, "the model has had every result")
	assert.Empty(t, lastPrompt.Notices)
	ed.Commit(lastPrompt.TaskIDs...)
	assert.Empty(t, ed.Chips())
}
