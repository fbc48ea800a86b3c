package agents

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/wire"
)

// All is the table. docs/development.md says how to add a row.
var All = []Agent{
	{
		Name: "claude", Title: "Claude Code", Clients: []string{"claude-code"}, LongestWait: 9 * time.Minute,
		AsksPlainly:     func(getenv func(string) string) bool { return getenv("CLAUDE_CODE_ENTRYPOINT") == "cli" },
		SessionVariable: "CLAUDE_CODE_SESSION_ID", CommandVariable: "CLAUDE_CODE_CHILD_SESSION",
		SessionEvent: "SessionStart", PromptEvent: "UserPromptSubmit",
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Credentials: []string{".credentials.json"},
		ProjectFiles: []string{".mcp.json"}, HomeFiles: []string{".claude.json"},
	},
	{
		Name: "codex", Title: "Codex", Clients: []string{"codex-mcp-client"}, ResultBudget: 9000,
		SessionMeta: "sessionId", PromptEvent: "UserPromptSubmit", TurnEndEvent: "Stop", PowerShellHooks: true,
		Restriction: codexRestriction,
		Wake: func(session, prompt string) []string {
			return []string{"codex", "queue", "--thread", session, "--message", prompt}
		},
		Folder: ".codex", FolderVariable: "CODEX_HOME", Credentials: []string{"auth.json", ".credentials.json"},
	},
	{
		Name: "gemini", Title: "Gemini CLI", Clients: []string{"gemini-cli-mcp-client"},
		OwnArguments: []string{"wait_for_previous"}, LongestWait: 9 * time.Minute,
		SessionEvent: "BeforeAgent", PromptEvent: "BeforeAgent", TurnEndEvent: "AfterAgent", PowerShellHooks: true,
		Folder: ".gemini", HomeVariable: "GEMINI_CLI_HOME",
		Credentials: []string{"oauth_creds.json", "mcp-oauth-tokens.json", ".env"},
	},
	{
		Name: "copilot", Title: "Copilot CLI", Clients: []string{"copilot-cli"}, ResultBudget: 20_000,
		SessionVariable: "COPILOT_AGENT_SESSION_ID", CommandVariable: "COPILOT_CLI", PromptEvent: "UserPromptSubmit", PowerShellHooks: true,
		HookVariable: "COPILOT_PROJECT_DIR", BareContext: true, ServerPerSession: true, Restriction: copilotRestriction,
		Folder: ".copilot", FolderVariable: "COPILOT_HOME", Credentials: []string{"config.json", "mcp-oauth-config"},
		ProjectFiles: []string{".github/mcp.json", ".github/hooks", ".github/copilot"},
	},
	{
		Name: "opencode", Title: "opencode", // its plugin does the rest
		Folder: ".opencode", XDGName: "opencode", Credentials: []string{"auth.json", "mcp-auth.json"},
		ProjectFiles: []string{"opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"},
	},
	{Clients: []string{"Visual Studio Code", "Visual Studio Code - Insiders"}, ResultBudget: 8000, SessionMeta: "vscode.conversationId"},
	{Folder: ".cursor"},
}

// codexRestriction takes a mode that it does not know for one that cannot write.
func codexRestriction(call Call) wire.Restriction {
	turn, _ := call.Meta["x-codex-turn-metadata"].(map[string]any)
	switch turn["sandbox_mode"] {
	case nil, "workspace-write", "danger-full-access", "external-sandbox":
		return wire.Restriction{}
	}
	return wire.Restriction{Reason: "This Codex session is read-only", MayRead: true}
}

// copilotRestriction looks for limits on the shell in Copilot's command line, and for plan mode in its log.
func copilotRestriction(call Call) wire.Restriction {
	var option string
	for _, argument := range call.Arguments {
		if strings.HasPrefix(argument, "-") {
			option, _, _ = strings.Cut(argument, "=")
		}
		namesShell := strings.Contains(argument, "shell") || strings.Contains(argument, "bash")
		if namesShell && slices.Contains([]string{"--deny-tool", "--excluded-tools"}, option) {
			return wire.Restriction{Reason: "Copilot was started with " + option + " for its shell"}
		}
	}
	if copilotPlans(filepath.Join(call.Folder, "session-state", call.Session, "events.jsonl")) {
		return wire.Restriction{Reason: "Copilot is in plan mode", MayRead: true}
	}
	return wire.Restriction{}
}

// copilotPlans waits up to a second for the log to reach the call in progress, since Copilot writes it late.
func copilotPlans(log string) (plans bool) {
	for deadline := time.Now().Add(time.Second); ; time.Sleep(20 * time.Millisecond) {
		inCall := false
		eachLineStart(log, func(start []byte) {
			switch event, _ := bytes.CutPrefix(start, []byte(`{"type":"`)); {
			case bytes.HasPrefix(event, []byte(`session.mode_changed"`)):
				plans = bytes.Contains(event, []byte(`"newMode":"plan"`))
			case bytes.HasPrefix(event, []byte(`tool.execution_start"`)):
				inCall = true
			case bytes.HasPrefix(event, []byte(`assistant.turn_end"`)):
				inCall = false
			}
		})
		if inCall || time.Now().After(deadline) {
			return plans
		}
	}
}

// eachLineStart gives up to 4 KiB of each line, and nothing of a file that cannot be read.
func eachLineStart(path string, take func([]byte)) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	for lines, atStart := bufio.NewReader(file), true; err == nil || errors.Is(err, bufio.ErrBufferFull); atStart = err == nil {
		var part []byte
		if part, err = lines.ReadSlice('\n'); atStart {
			take(part)
		}
	}
}
