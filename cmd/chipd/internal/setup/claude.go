package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/policy"
)

var claude = Agent{Agent: agents.Named("claude"), edits: claudeEdits, limits: claudeLimits, steps: claudeSteps}

var denyBash = settings.Add("permissions.deny", "Bash")

// claudeSettings returns the scope's files. The last is the user's alone.
func claudeSettings(s Setup) []string {
	if s.User {
		return []string{s.file("settings.json")}
	}
	return []string{s.file("settings.json"), s.file("settings.local.json")}
}

func claudeEdits(s Setup) []fileEdits {
	const entry = "mcpServers.chipd"
	server := fileEdits{path: filepath.Join(s.Project, ".mcp.json"), entry: entry, edits: s.server(entry)}
	server.edits = append(server.edits, settings.Set(entry+".alwaysLoad", true)) // else the model has to search for the tools
	paths := claudeSettings(s)
	own := fileEdits{path: paths[len(paths)-1], edits: append(s.hooks(hookSeconds), settings.Add("permissions.allow", "mcp__chipd"))}
	if !s.KeepShell {
		own.edits = append(own.edits, denyBash)
	}
	if s.User {
		server.path = filepath.Join(cmp.Or(os.Getenv(s.Agent.FolderVariable), s.Home), ".claude.json")
	} else {
		own.edits = append(own.edits, settings.Add("enabledMcpjsonServers", "chipd"))
	}
	return []fileEdits{server, own}
}

func claudeLimits(s Setup, l *limits) {
	for _, path := range claudeSettings(s) {
		document := l.read(path)
		l.loseHooks(document, "PreToolUse", "Bash", path)
		for _, decision := range []policy.Decision{policy.Deny, policy.Ask} {
			for _, written := range textsOf(document.Get("permissions." + string(decision))) {
				if !s.made(path, settings.Add("permissions."+string(decision), written)) {
					carryClaudeRule(l, strings.TrimSpace(written), decision, origin(written, path))
				}
			}
		}
	}
}

// carryClaudeRule reads "Bash(git push:*)", "Bash(git push *)" and the like.
func carryClaudeRule(l *limits, written string, decision policy.Decision, origin string) {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(written, ")"), "(")
	words := strings.TrimSuffix(strings.TrimSuffix(pattern, ":*"), " *")
	switch {
	case tool == "Read" && decision == policy.Deny:
		l.lose(origin, "a command such as cat can read it")
	case (tool == "Edit" || tool == "Write") && pattern != "" && decision == policy.Deny:
		l.lose(origin, "a command can write it, if it is in the workspace")
	case tool != "Bash":
	case words == "" || words == "*":
		l.loseWholeShell(origin)
	case strings.Index(words, "*") == len(words)-1:
		l.carry(strings.TrimSuffix(words, "*"), decision, origin)
		l.lose(origin, "it holds for these words, but not for a longer last word")
	default:
		l.carry(words, decision, origin)
	}
}

func claudeSteps(s Setup) (steps []string) {
	for _, file := range claudeEdits(s) {
		if peek(file.path).HasJSONComments() {
			steps = append(steps, "Claude Code ignores "+file.path+" for as long as it has comments; remove them.")
		}
	}
	for _, path := range append(claudeSettings(s.inScope(true)), claudeSettings(s.inScope(false))...) {
		document := peek(path)
		if document.Get("disableAllHooks") == true {
			steps = append(steps, "Remove disableAllHooks from "+path+", or no result comes with a prompt.")
		}
		if !s.User && document.Has(settings.Add("disabledMcpjsonServers", "chipd")) {
			steps = append(steps, "Remove chipd from disabledMcpjsonServers in "+path+".")
		}
	}
	return steps
}
