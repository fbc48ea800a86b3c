//go:build unix

package agenttest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/rpc"
)

// agent is how to run one of them against the scripted model.
type agent struct {
	write     func(http.ResponseWriter, reply)
	variables func(url string) []string
	// args returns the command line for a prompt; the session is "" for a new conversation.
	args func(session, prompt string) []string
	// free are the further arguments with which its shell may write unasked, and each of limited those with which it may not.
	free    []string
	limited [][]string
	// interactive starts its screen, which matches ready once it takes a prompt.
	interactive []string
	ready       string
	// files are what a user has before setup. They deny "git push", if the agent has rules in files.
	files func(url string) map[string]string
	// trust does what setup leaves to the user.
	trust func(*user)

	// declines is set if the agent, run without a terminal, says no to the guard's question by itself.
	declines bool

	// unlisted is set if turning its shell off takes that from the tools which the model is offered.
	unlisted bool

	ownShell   string // as the model is offered it
	toolPrefix string // of chipd's tools
}

var agents = map[string]agent{
	"claude": {
		write: writeAnthropic,
		variables: func(url string) []string {
			return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
		},
		args: func(session, prompt string) []string {
			return append([]string{"claude", "-p", prompt, "--output-format", "json", "--permission-mode", "default"}, ifResumed("--resume", session)...)
		},
		files: func(string) map[string]string {
			return map[string]string{"home/.claude/settings.json": `{"permissions": {"deny": ["Bash(git push:*)"]}}`, "project/.mcp.json": "{\"mcpServers\": {}}\n"}
		},
		trust:      func(*user) {},
		ownShell:   `"name":"Bash"`,
		unlisted:   true,
		toolPrefix: "mcp__chipd__",
	},
	"codex": {
		write:     writeOpenAI,
		variables: func(string) []string { return []string{"SCRIPTED_API_KEY=dummy"} },
		args: func(session, prompt string) []string {
			return append(append([]string{"codex", "exec", "--json"}, ifResumed("resume", session)...), prompt)
		},
		free:        []string{"-c", "sandbox_mode=workspace-write"},
		limited:     [][]string{{"--sandbox", "read-only"}},
		interactive: []string{"codex", "--sandbox", "workspace-write"},
		ready:       `for shortcuts`,
		files: func(url string) map[string]string {
			return map[string]string{
				"home/.codex/config.toml": fmt.Sprintf("model_provider = 'scripted' # mine\n\n[model_providers.scripted]\n"+
					"name = 'scripted'\nbase_url = '%s/v1'\nwire_api = 'responses'\nenv_key = 'SCRIPTED_API_KEY'\n", url),
				"home/.codex/rules/default.rules": `prefix_rule(pattern = ["git", "push"], decision = "forbidden")`,
				"project/.codex/config.toml":      "#:schema config.json\n[features]\n",
			}
		},
		trust:    trustInCodex,
		declines: true,
		ownShell: `exec_command\(args|"name":"(exec_command|shell|shell_command)"`,
		unlisted: true,
	},
	"gemini": {
		write:     writeGoogle,
		variables: func(url string) []string { return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=dummy"} },
		// Without a terminal, Gemini CLI offers only the tools that need no approval.
		args: func(session, prompt string) []string {
			return append([]string{"gemini", "-m", "gemini-2.5-pro", "-p", prompt, "-o", "json"}, ifResumed("--resume", session)...)
		},
		free:        []string{"--approval-mode", "yolo"},
		limited:     [][]string{{}, {"--approval-mode", "plan"}},
		interactive: []string{"gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"},
		ready:       `(?s)1 MCP server.*Type your message`,
		files: func(string) map[string]string {
			return map[string]string{
				"home/.gemini/settings.json":     "{\n  // mine\n  \"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}},\n  \"privacy\": {\"usageStatisticsEnabled\": false}\n}\n",
				"home/.gemini/policies/own.toml": "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'git push'\ndecision = 'deny'\npriority = 100\n",
				"project/.gemini/settings.json":  "{ /* ours */ }\n",
			}
		},
		trust: func(u *user) {
			u.append("home/.gemini/trustedFolders.json", string(rpc.Marshal(P{u.path("project"): "TRUST_FOLDER"})))
		},
		ownShell:   `"name":"run_shell_command"`,
		unlisted:   true,
		toolPrefix: "mcp_chipd_",
	},
	"copilot": {
		write: writeAnthropic,
		variables: func(url string) []string {
			return []string{
				"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=" + url,
				"COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=claude-sonnet-4.5",
			}
		},
		args: func(session, prompt string) []string {
			return append([]string{"copilot", "-p", prompt, "--output-format", "json"}, ifResumed("--resume", session)...)
		},
		free:    []string{"--allow-all-tools"},
		limited: [][]string{{}, {"--allow-all-tools", "--plan"}, {"--allow-all-tools", "--deny-tool", "shell(touch)"}},
		files: func(string) map[string]string {
			return map[string]string{"project/.github/mcp.json": "{\"mcpServers\": {}}\n", "home/.copilot/mcp-config.json": "{\"mcpServers\": {}}\n"}
		},
		trust: func(u *user) {
			u.append("home/.copilot/config.json", string(rpc.Marshal(P{"trustedFolders": []string{u.path("project")}})))
		},
		declines:   true,
		ownShell:   `"name":"bash"`,
		toolPrefix: "chipd-",
	},
	"opencode": {
		write: writeAnthropic,
		variables: func(string) []string {
			return []string{
				"ANTHROPIC_API_KEY=dummy", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
				"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
			}
		},
		args: func(session, prompt string) []string {
			return append([]string{"opencode", "run", prompt, "--format", "json"}, ifResumed("--session", session)...)
		},
		limited: [][]string{{"--agent", "asking"}},
		files: func(url string) map[string]string {
			return map[string]string{"home/.config/opencode/opencode.json": string(rpc.Marshal(P{
				"$schema": "https://opencode.ai/config.json", "model": "anthropic/claude-sonnet-4-5",
				"provider":     P{"anthropic": P{"options": P{"baseURL": url + "/v1"}}},
				"permission":   P{"bash": P{"git push *": "deny"}},
				"agent":        P{"asking": P{"mode": "primary", "permission": P{"bash": "ask"}}},
				"experimental": P{"continue_loop_on_deny": true},
			}))}
		},
		trust:      func(*user) {},
		unlisted:   true,
		ownShell:   `"name":"bash","description":"Executes`,
		toolPrefix: "chipd_",
	},
}

func ifResumed(word, session string) []string {
	if session == "" {
		return nil
	}
	return []string{word, session}
}

// sessionID finds the conversation in what any of them prints.
var sessionID = regexp.MustCompile(`"(?i:session|thread)_?(?i:id)": ?"([^"]+)"`)

// trustInCodex stores what Codex's dialogs for a folder and for /hooks would.
func trustInCodex(u *user) {
	const config = "home/.codex/config.toml"
	u.append(config, fmt.Sprintf("\n[projects.%q]\ntrust_level = 'trusted'\n", u.path("project")))
	cmd := u.command("codex", "app-server")
	in, err := cmd.StdinPipe()
	require.NoError(u, err)
	out, err := cmd.StdoutPipe()
	require.NoError(u, err)
	require.NoError(u, cmd.Start())
	defer cmd.Wait() //nolint:errcheck // it has answered by then
	defer in.Close()
	for _, message := range []P{
		{"id": 1, "method": "initialize", "params": P{"clientInfo": P{"name": "test", "version": "1"}}},
		{"method": "initialized"},
		{"id": 2, "method": "hooks/list", "params": P{"cwds": []string{u.path("project")}}},
	} {
		fmt.Fprintf(in, "%s\n", rpc.Marshal(message))
	}
	var answer struct {
		ID     int
		Result struct {
			Data []struct {
				Hooks []struct{ Key, CurrentHash string }
			}
		}
	}
	for answers := json.NewDecoder(bufio.NewReader(out)); answer.ID != 2; {
		require.NoError(u, answers.Decode(&answer))
	}
	require.Len(u, answer.Result.Data, 1)
	require.Len(u, answer.Result.Data[0].Hooks, 2)
	for _, hook := range answer.Result.Data[0].Hooks {
		u.append(config, fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash))
	}
}
