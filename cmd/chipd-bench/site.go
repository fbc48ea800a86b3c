//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/chipd/chipd/internal/rpc"
)

// A site is a workspace with a host and rules of its own.
type site struct {
	*bench
	workspace string
	env       []string
}

func (b *bench) newSite() *site {
	env := slices.Concat(secrets, []string{
		"CHIPD_STATE_DIR=" + b.newStateDir(), "XDG_CONFIG_HOME=" + b.newFolder(nil), "GOENV=" + output(exec.Command("go", "env", "GOENV")),
		"LC_ALL=C.UTF-8", "TERM=xterm-256color", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	})
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} { // so that hashes are always the same
		env = append(env, role+"_NAME=Bench", role+"_EMAIL=bench@example.com", role+"_DATE=2026-01-01T00:00:00Z")
	}
	return &site{b, b.newFolder(nil), env}
}

func (s *site) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.workspace
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

// close ends the host. The site can be used again.
func (s *site) close() { output(s.command(s.chipd, "stop", "--all")) }

// A model is the client of a "chipd mcp".
type model struct {
	*mcp.ClientSession
	site *site
}

func (s *site) connect(flags ...string) model {
	cmd := s.command(s.chipd, append([]string{"mcp", "--max-wait", patience.String()}, flags...)...)
	cmd.Stderr = os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "chipd-bench"}, nil)
	return model{must(client.Connect(s.ctx, &mcp.CommandTransport{Command: cmd}, nil)), s}
}

// An answer is the text that a model is given, and a part of the data beside it.
type answer struct {
	text      string
	ExitCode  *int   `json:"exit_code"`
	ID        string `json:"background_process_id"`
	Truncated any    `json:"truncated"`
}

func (m model) call(tool string, arguments params) (told answer) {
	result := must(m.CallTool(m.site.ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	for _, block := range result.Content {
		told.text += block.(*mcp.TextContent).Text
	}
	expect(!result.IsError, "%s: %s", tool, told.text)
	check(json.Unmarshal(rpc.Marshal(result.Meta["chipd/data"]), &told))
	return told
}

// calls is the runner for a call whose text must have that ending.
func (m model) calls(tool string, arguments params, ending string) runner {
	return runner{name: "chipd", run: func() { expectEnding(m.call(tool, arguments).text, ending) }}
}
