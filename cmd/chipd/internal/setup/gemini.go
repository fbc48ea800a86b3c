package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy"
)

var gemini = Agent{Agent: agents.Named("gemini"), edits: geminiEdits, limits: geminiLimits, steps: geminiSteps, asksForGaps: true}

const geminiShell = "run_shell_command"

// geminiWithholds are variables that Gemini CLI takes for secrets by their names, though they hold none.
var geminiWithholds = []string{"SSH_AUTH_SOCK", "XAUTHORITY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"}

// geminiDecisions has no entry for "allow".
var geminiDecisions = map[string]policy.Decision{"deny": policy.Deny, "ask_user": policy.Ask}

func geminiEdits(s Setup) []fileEdits {
	const entry, passed = "mcpServers.chipd", "security.environmentVariableRedaction.allowed"
	own := fileEdits{path: s.file("settings.json"), entry: entry, edits: append(s.server(entry), s.hooks(hookSeconds*1000)...)}
	names := geminiWithholds
	if !s.User { // a project's list replaces the user's
		names = slices.Concat(textsOf(peek(s.inScope(true).file("settings.json")).Get(passed)), names)
	}
	for _, name := range names {
		own.edits = append(own.edits, settings.Add(passed, name))
	}
	// Unless it is trusted, Gemini CLI asks before chipd's tools as before its own shell, and has no execute in plan mode.
	rule := map[string]any{"mcpName": "chipd", "toolName": []string{"process_output", "process_list"}, "decision": "allow", "priority": 0}
	if !s.KeepShell {
		own.edits = append(own.edits, settings.Set(entry+".trust", true))
		rule = map[string]any{"toolName": geminiShell, "decision": "deny", "priority": 999}
	}
	switch {
	case s.User:
		return []fileEdits{own, {path: s.file("policies", "chipd.toml"), edits: []settings.Edit{settings.Add("rule", rule)}}}
	case !s.KeepShell: // this is deprecated, but a project's policies have no effect
		own.edits = append(own.edits, settings.Add("tools.exclude", geminiShell))
	}
	return []fileEdits{own}
}

func geminiLimits(s Setup, l *limits) {
	path := s.file("settings.json")
	document := l.read(path)
	l.loseHooks(document, "BeforeTool", geminiShell, path)
	for _, list := range []struct {
		path     string
		decision policy.Decision
	}{{"tools.exclude", policy.Deny}, {"excludeTools", policy.Deny}, {"tools.confirmationRequired", policy.Ask}} {
		for _, written := range textsOf(document.Get(list.path)) {
			tool, prefix, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(written), ")"), "(")
			switch {
			case tool != geminiShell && tool != "ShellTool" || s.made(path, settings.Add(list.path, written)):
			case prefix == "":
				l.loseWholeShell(origin(written, path))
			default:
				l.carry(prefix, list.decision, origin(written, path))
			}
		}
	}
	if core := textsOf(document.Get("tools.core")); core != nil && !slices.Contains(core, geminiShell) {
		l.loseWholeShell(origin("tools.core", path))
	}
	for _, path := range filesIn(s.file("policies"), ".toml") {
		for _, item := range l.read(path).Items("rule") {
			if rule, ok := item.(map[string]any); ok && !s.made(path, settings.Add("rule", rule)) {
				carryGeminiRule(l, rule, origin(settings.Encode(rule), path))
			}
		}
	}
}

func carryGeminiRule(l *limits, rule map[string]any, origin string) {
	written, _ := rule["decision"].(string)
	decision := geminiDecisions[written]
	forShell := slices.Contains(textsOf(rule["toolName"]), geminiShell) || rule["commandPrefix"] != nil || rule["commandRegex"] != nil
	switch {
	case decision == "" || !forShell:
	case rule["commandRegex"] != nil || rule["argsPattern"] != nil:
		l.lose(origin, "chipd's rules have no regular expressions")
	case rule["commandPrefix"] == nil:
		l.loseWholeShell(origin)
	default:
		for _, prefix := range textsOf(rule["commandPrefix"]) {
			l.carry(prefix, decision, origin)
		}
	}
}

func geminiSteps(s Setup) (steps []string) {
	user := s.inScope(true)
	if peek(user.file("settings.json")).Get("security.folderTrust.enabled") != false && !geminiTrusts(user) {
		steps = append(steps, "Start gemini here and trust the folder; it starts no MCP server in one that it does not trust.")
	}
	for _, path := range slices.Compact([]string{user.file("settings.json"), s.file("settings.json")}) {
		document := peek(path)
		if document.Get("hooksConfig.enabled") == false {
			steps = append(steps, "Turn hooksConfig.enabled on in "+path+", or no result comes with a prompt.")
		}
		if len(document.Items("mcp.allowed")) > 0 && !document.Has(settings.Add("mcp.allowed", "chipd")) {
			steps = append(steps, "Add chipd to mcp.allowed in "+path+".")
		}
		if document.Has(settings.Add("mcp.excluded", "chipd")) {
			steps = append(steps, "Remove chipd from mcp.excluded in "+path+".")
		}
	}
	return steps
}

func geminiTrusts(user Setup) bool {
	for folder, trust := range peek(user.file("trustedFolders.json")).Root() {
		if trust == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if trust != "DO_NOT_TRUST" && paths.Inside(paths.Canonical(user.Project), paths.Canonical(folder)) {
			return true
		}
	}
	return false
}
