package setup

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy"
)

var claude = Agent{Agent: agents.Named("claude"), edits: claudeEdits, limits: claudeLimits, steps: claudeSteps, root: claudeRoot, Costs: claudeCosts}

// claudeRoot is the folder whose local settings hold in all folders and worktrees of a repository.
func claudeRoot(s Setup) string {
	if main := checkoutOf(s.Project).main; main != "" && !system.SameFile(main, s.Home) {
		return main
	}
	return paths.Canonical(s.Project)
}

// claudeSettings returns the scope's files. The last is the user's alone.
func claudeSettings(s Setup) []string {
	if s.User {
		return []string{s.file("settings.json")}
	}
	files := []string{s.file("settings.json"), s.file("settings.local.json")}
	if root := claudeRoot(s); !system.SameFile(root, s.Project) {
		files = append(files, filepath.Join(root, s.Agent.Folder, "settings.local.json"))
	}
	return files
}

func allClaudeSettings(s Setup) []string {
	return append(claudeSettings(s.inScope(true)), claudeSettings(s.inScope(false))...)
}

// claudeEdits puts a project's server among the user's settings too, since .mcp.json is often committed.
func claudeEdits(s Setup) []fileEdits {
	entry := "mcpServers.chipd"
	if !s.User {
		entry = "projects." + settings.Key(filepath.ToSlash(cmp.Or(checkoutOf(s.Project).main, claudeRoot(s)))) + "." + entry
	}
	server := fileEdits{path: filepath.Join(cmp.Or(os.Getenv(s.Agent.FolderVariable), s.Home), ".claude.json"), entry: entry, edits: s.server(entry)}
	files := claudeSettings(s)
	own := fileEdits{path: files[len(files)-1], edits: s.hooks(hookSeconds)}
	if s.KeepShell {
		// The mod decides about the tools that run or type something, and gives them the directory of Bash.
		arguments := &server.edits[1]
		arguments.Value = slices.DeleteFunc(arguments.Value.([]string), func(word string) bool { return word == "--carry-over" })
		for _, tool := range []string{"process_output", "process_list", "process_signal"} {
			own.edits = append(own.edits, settings.Add("permissions.allow", "mcp__chipd__"+tool))
		}
	} else {
		own.edits = append(own.edits, settings.Add("permissions.allow", "mcp__chipd"), settings.Add("permissions.deny", "Bash"))
	}
	server.edits = append(server.edits, settings.Set(entry+".alwaysLoad", true)) // else the model has to search for the tools
	if !s.User {
		own.edits = append(own.edits, modSwitch(modName(s), true), modSwitch(userMod, false))
	}
	return append([]fileEdits{server, own}, modFiles(s)...)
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
	if s.KeepShell {
		l.lost = nil // the mod has Claude Code apply all of them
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
	for _, file := range claudeEdits(s)[:2] {
		if peek(file.path).HasJSONComments() {
			steps = append(steps, "Claude Code ignores "+file.path+" for as long as it has comments; remove them.")
		}
	}
	return append(steps, modSteps(s)...)
}

var claudeCosts = []string{
	"A skill that runs a command aborts, and a subagent that lists Bash has no shell.",
	"Plan mode asks for every command.",
	"After Claude enters a worktree, commands still run in this checkout.",
}
