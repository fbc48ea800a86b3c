//go:build unix

package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/internal/wire"
)

// guardedPlace has no rules, and a host with the sandbox's layers turned off as given.
func guardedPlace(t *testing.T, off string) (*place, *editortest.Process) {
	t.Parallel()
	p := newPlace(t)
	p.env = []string{"XDG_CONFIG_HOME=" + t.TempDir(), "HOME=" + t.TempDir(), "CHIPD_SANDBOX_OFF=" + off}
	t.Cleanup(func() { p.commandLine("stop", "--all") })
	return p, p.serve("--shared")
}

type guardedResult struct {
	Status, Output, Note string
	ID                   string `json:"background_process_id"`
}

func guardedResultOf(t *testing.T, data []byte) (result guardedResult) {
	require.NoError(t, json.Unmarshal(data, &result))
	return result
}

func TestApproveAnswersOnceAndCanStoreTheRule(t *testing.T) {
	p, editor := guardedPlace(t, "all")
	agent := p.agent("--guard", "--chat", "chat")
	execute := func(timeout string) guardedResult {
		return guardedResultOf(t, agent.call("execute", P{"command": "mkdir -p made # \x1b[2J", "timeout": timeout}).Meta.Data)
	}
	refused := execute("10ms")
	require.Equal(t, "waiting_for_approval", refused.Status)

	shown, _, _ := p.commandLine("approve", "--show", refused.ID)
	_, attached, _ := p.piped("", "attach", refused.ID)
	_, cannot, _ := p.commandLine("approve", "--always", refused.ID)
	p.commandLine("approve", "--refuse", refused.ID)

	assert.Contains(t, shown, "Run this in "+p.workspace+"?\n    mkdir -p made # ⟨U+001B⟩[2J\n")
	assert.Contains(t, attached, "chipd approve --show "+refused.ID)
	assert.Contains(t, cannot, "without --always")
	assert.Equal(t, "cancelled", editor.AwaitFinishedChip(refused.ID).Status)
	assert.NoDirExists(t, filepath.Join(p.workspace, "made"))

	plain := P{"command": "mkdir -p made", "run_in_background": true}
	id := guardedResultOf(t, agent.call("execute", plain).Meta.Data).ID
	_, _, status := p.commandLine("approve", "--always", id[:6])
	_, again, statusAgain := p.commandLine("approve", id)

	assert.Equal(t, []int{0, statusError}, []int{status, statusAgain})
	assert.Contains(t, again, "does not wait for approval")
	assert.Equal(t, "completed", editor.AwaitFinishedChip(id).Status)
	assert.Equal(t, "running", guardedResultOf(t, agent.call("execute", plain).Meta.Data).Status)
}

func TestApproveTakesAChatOrAMessageAndPolicyTakesItBack(t *testing.T) {
	p, _ := guardedPlace(t, "all")
	agent := p.agent("--guard", "--chat", "chat")
	ask := func(needs ...string) string {
		return guardedResultOf(t, agent.call("execute", P{"command": "mkdir -p made", "needs": needs, "run_in_background": true}).Meta.Data).ID
	}
	id := ask("unsandboxed")
	_, cannot, _ := p.commandLine("approve", "--chat", id)
	_, alone, _ := p.commandLine("approve", "--message", "Not here", id)
	p.commandLine("approve", "--refuse", "--message", "Not here", id)

	assert.Contains(t, cannot, "without --chat")
	assert.Contains(t, alone, "goes with --refuse")
	assert.Contains(t, guardedResultOf(t, agent.call("process_output", P{"process_id": id}).Meta.Data).Note, "The user's message: Not here")

	p.commandLine("approve", "--chat", ask("network"))
	p.commandLine("approve", "--always", ask())
	listed, _, _ := p.commandLine("policy", "list")

	rules := regexp.MustCompile(`^/.*\.toml\n  (\w+)  Let exactly .mkdir -p made. run\nUntil the chat ends\n  (\w+)  Let every command use the network, in the chat "test-agent"\n$`).FindStringSubmatch(listed)
	require.NotNil(t, rules, listed)
	for _, id := range rules[1:] {
		p.commandLine("policy", "remove", id)
	}
	listed, _, _ = p.commandLine("policy", "list")
	assert.Equal(t, "There are no rules but the built-in ones.\n", listed)
}

func TestSandboxedCommandCannotApprove(t *testing.T) {
	if layers := sandbox.Layers(); len(layers) < 2 {
		t.Skipf("this machine's sandbox has only %v", layers)
	}
	p, editor := guardedPlace(t, "")
	agent := p.agent("--guard", "--chat", "chat")
	waiting := guardedResultOf(t, agent.call("execute", P{"command": "true", "needs": []string{"unsandboxed"}, "timeout": "10ms"}).Meta.Data)

	result := agent.call("execute", P{"command": "'" + p.program + "' approve " + waiting.ID, "timeout": "45s"})

	assert.Regexp(t, "^exit 2", result.Content[0].Text)
	assert.Equal(t, "waitingForApproval", editor.Tasks()[0].Phase)
}

// inEachMCPVersion runs the test with a client that is sent requests, and with one that takes round trips.
func inEachMCPVersion(t *testing.T, test func(t *testing.T, version string)) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) { test(t, version) })
	}
}

type elicitor = func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error)

// elicitingAgent returns a function that calls a tool.
func (p *place) elicitingAgent(version string, answer elicitor) func(tool string, arguments P) guardedResult {
	agent := mcp.NewClient(&mcp.Implementation{Name: "go"}, &mcp.ClientOptions{ElicitationHandler: answer})
	transport := &mcp.CommandTransport{Command: p.chipd("mcp", "--guard", "--chat", "chat")}
	session, err := agent.Connect(p.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(p.t, err)
	p.t.Cleanup(func() { session.Close() })
	require.Equal(p.t, version, session.InitializeResult().ProtocolVersion)
	return func(tool string, arguments P) guardedResult {
		result, err := session.CallTool(p.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(p.t, err)
		return guardedResultOf(p.t, rpc.Marshal(result.Meta["chipd/data"]))
	}
}

func TestElicitationAnswersTheGuard(t *testing.T) {
	inEachMCPVersion(t, func(t *testing.T, version string) {
		p, _ := guardedPlace(t, "all")
		answers, questions := make(chan *mcp.ElicitResult, 1), make(chan string, 10)
		call := p.elicitingAgent(version, func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			questions <- request.Params.Message
			return <-answers, nil
		})
		answered := func(action string, content P, tool string, arguments P) guardedResult {
			answers <- &mcp.ElicitResult{Action: action, Content: content}
			return call(tool, arguments)
		}
		count := P{"command": "echo x >> log; wc -l < log", "timeout": "45s"}

		assert.Contains(t, answered("decline", nil, "execute", count).Note, "The user said no")
		assert.Contains(t, answered("accept", P{"answer": "no"}, "execute", count).Note, "The user said no")
		assert.Regexp(t, `^ *1$`, answered("accept", nil, "execute", count).Output)
		assert.Regexp(t, `^ *2$`, answered("accept", P{"answer": "always"}, "execute", count).Output)
		assert.Regexp(t, `^ *3$`, call("execute", count).Output)
		require.Len(t, questions, 4)
		assert.Contains(t, <-questions, "\n    echo x >> log; wc -l < log\n")

		id := answered("accept", nil, "execute", P{"command": `read -p 'Sure? ' a; echo "got $a"`, "timeout": "45s"}).ID
		typed := answered("accept", nil, "process_input", P{"process_id": id, "text": "y\n", "until": "got", "wait_timeout": "45s"})
		assert.Contains(t, typed.Output, "got y")

		dismissed := answered("cancel", nil, "execute", P{"command": "mkdir made", "timeout": "100ms"})
		assert.Equal(t, "waiting_for_approval", dismissed.Status)
	})
}

func TestFirstAnswerWinsOverAnElicitation(t *testing.T) {
	inEachMCPVersion(t, func(t *testing.T, version string) {
		p, editor := guardedPlace(t, "all")
		closed := make(chan struct{})
		call := p.elicitingAgent(version, func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			defer close(closed)
			task := editor.Tasks()[0]
			editor.Do("task/approve", wire.ApproveParams{TaskID: task.ID, ApprovalID: task.Approval.ID})
			if version == "2025-06-18" {
				<-ctx.Done() // the form is withdrawn
			}
			return &mcp.ElicitResult{Action: "decline"}, nil
		})

		result := call("execute", P{"command": "echo made | tee file", "timeout": "45s"})

		<-closed
		assert.Equal(t, "made", result.Output)
		assert.Empty(t, editor.Prepare().TaskIDs)
	})
}
