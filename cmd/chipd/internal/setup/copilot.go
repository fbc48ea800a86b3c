package setup

import (
	"path/filepath"
	"runtime"
	"slices"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
)

var copilot = Agent{Agent: agents.Named("copilot"), edits: copilotEdits, limits: copilotLimits, steps: copilotSteps, asksForGaps: true}

// refuseShell is a hook for both bash and PowerShell, since Copilot has no setting that hides a tool.
const refuseShell = `echo '{"permissionDecision": "deny", "permissionDecisionReason": "Use chipd-execute for commands."}'`

// copilotFile is file, but for a project's settings, which lie in .github.
func copilotFile(s Setup, name ...string) string {
	if s.User {
		return s.file(name...)
	}
	return filepath.Join(s.Project, ".github", filepath.Join(name...))
}

// copilotEdits allows no tool, so Copilot asks before chipd's execute as it does before its own shell.
func copilotEdits(s Setup) []fileEdits {
	const entry = "mcpServers.chipd"
	server := fileEdits{path: copilotFile(s, "mcp.json"), entry: entry, edits: s.server(entry)}
	switch shadowing := filepath.Join(s.Project, ".mcp.json"); {
	case s.User:
		server.path = s.file("mcp-config.json")
	case !isMissing(shadowing): // then Copilot reads no other
		server.path = shadowing
	}
	hooks := fileEdits{path: copilotFile(s, "hooks", "chipd.json"), edits: []settings.Edit{
		settings.Set("version", 1),
		settings.Add("hooks."+s.Agent.PromptEvent, map[string]any{"type": "command", "command": s.hookCommand(runtime.GOOS), "timeoutSec": hookSeconds}),
	}}
	if !s.KeepShell {
		hooks.edits = append(hooks.edits, settings.Add("hooks.PreToolUse", map[string]any{"type": "command", "matcher": "Bash", "command": refuseShell}))
	}
	return []fileEdits{server, hooks}
}

func copilotLimits(s Setup, l *limits) {
	for _, path := range filesIn(copilotFile(s, "hooks"), ".json") {
		if filepath.Base(path) != "chipd.json" {
			document := l.read(path)
			l.loseHooks(document, "PreToolUse", "Bash", path)
			l.loseHooks(document, "preToolUse", "bash", path)
		}
	}
}

func copilotSteps(s Setup) (steps []string) {
	user := s.inScope(true)
	holdsProject := func(folder string) bool { return paths.Inside(paths.Canonical(s.Project), paths.Canonical(folder)) }
	trusted := false
	for _, path := range []string{user.file("config.json"), user.file("settings.json")} {
		document := peek(path)
		trusted = trusted || slices.ContainsFunc(textsOf(document.Get("trustedFolders")), holdsProject)
		if document.Get("disableAllHooks") == true {
			steps = append(steps, "Remove disableAllHooks from "+path+", or no result comes with a prompt.")
		}
		if document.Has(settings.Add("disabledMcpServers", "chipd")) {
			steps = append(steps, `Run "copilot mcp enable chipd".`)
		}
	}
	if !s.User && !trusted {
		steps = append(steps, "Start copilot here, and have it remember that you trust the folder; until then it ignores .github.")
	}
	return steps
}
