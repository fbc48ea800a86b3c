package agents

import "time"

// All is the table. docs/development.md says how to add a row.
var All = []Agent{
	{
		Name: "claude", Title: "Claude Code", Clients: []string{"claude-code"}, LongestWait: 9 * time.Minute,
		SessionVariable: "CLAUDE_CODE_SESSION_ID", CommandVariable: "CLAUDE_CODE_CHILD_SESSION",
		SessionEvent: "SessionStart", PromptEvent: "UserPromptSubmit",
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Credentials: []string{".credentials.json"},
		ProjectFiles: []string{".mcp.json"}, HomeFiles: []string{".claude.json"},
	},
	{
		Name: "codex", Title: "Codex", Clients: []string{"codex-mcp-client"}, ResultBudget: 9000,
		SessionMeta: "sessionId", PromptEvent: "UserPromptSubmit",
		Folder: ".codex", FolderVariable: "CODEX_HOME", Credentials: []string{"auth.json", ".credentials.json"},
	},
	{
		Name: "gemini", Title: "Gemini CLI", Clients: []string{"gemini-cli-mcp-client"},
		OwnArguments: []string{"wait_for_previous"}, LongestWait: 9 * time.Minute,
		SessionEvent: "BeforeAgent", PromptEvent: "BeforeAgent",
		Folder: ".gemini", HomeVariable: "GEMINI_CLI_HOME",
		Credentials: []string{"oauth_creds.json", "mcp-oauth-tokens.json", ".env"},
	},
	{Clients: []string{"Visual Studio Code", "Visual Studio Code - Insiders"}, ResultBudget: 8000},
	{Folder: ".cursor"},
}
