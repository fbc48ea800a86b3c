package setup

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
)

var codex = Agent{Agent: agents.Named("codex"), edits: codexEdits, limits: codexLimits, steps: codexSteps, asksForGaps: true}

// codexPatienceMs is how long Codex waits for its servers before a first prompt. By
// default it gives up so soon that, on a busy machine, the model would have no shell at all.
const codexPatienceMs = 10_000

// usualVariables are often set later than setup, by a shell's activate script or a new login.
var usualVariables = strings.Fields(`CHIPD_SOCKET_DIR CHIPD_STATE_DIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR XDG_STATE_HOME
	SSH_AUTH_SOCK GNUPGHOME DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS DOCKER_HOST KUBECONFIG AWS_PROFILE
	VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYTHONPATH NVM_DIR NODE_OPTIONS GOFLAGS GOPATH CARGO_HOME RUSTUP_HOME JAVA_HOME
	HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE`)

// unpassedName matches what may name a credential, and what belongs to one shell or command.
const unpassedName = `(?i)key|secret|token|passw|passphrase|passcode|cred|private|cookie|webhook|(pass|pwd)\d*$|(^|_)(pass|pwd?|pat|pin|auth|jwt|dsn|bearer|salt)\d*(_|$)` +
	`|^(_|SHLVL|CHIPD_TASK_ID|CODEX_.*|CLAUDE.*|COPILOT_.*)$|\W`

// unpassedValue matches a URL with a login, a connection string with a password, and the starts of well-known tokens.
const unpassedValue = `://[^/\s]+@|(?i:password|pwd|token|secret)=|PRIVATE KEY|^(gh[pousr]_|github_pat_|glpat-|npm_|sk[-_]|xox.-|AKIA|AIza|eyJ)`

func codexEdits(s Setup) []fileEdits {
	const entry = "mcp_servers.chipd"
	config := fileEdits{path: s.file("config.toml"), entry: entry, varies: entry + ".env_vars", edits: append(s.server(entry),
		settings.Set(entry+".default_tools_approval_mode", "approve"),
		settings.Set(entry+".omit_tools_from", []string{"deferred", "code_mode"}), // else the model has to search for the tools
	)}
	for _, name := range codexVariables(s) {
		config.edits = append(config.edits, settings.Add(entry+".env_vars", name))
	}
	config.edits = append(config.edits, settings.Set("mcp_optional_startup_grace_ms", codexPatienceMs))
	if !s.KeepShell {
		config.edits = append(config.edits, settings.Set("features.shell_tool", false))
	}
	return []fileEdits{config, {path: s.file("hooks.json"), edits: s.hooks(hookSeconds)}}
}

// codexVariables names what a server gets of Codex's environment, for which there is no
// wildcard. A user who filters the variables of Codex's shell gets the usual ones only.
func codexVariables(s Setup) []string {
	names := slices.Clone(usualVariables)
	for _, known := range agents.All { // so that the sandbox finds their credentials
		if variable := cmp.Or(known.FolderVariable, known.HomeVariable); variable != "" {
			names = append(names, variable)
		}
	}
	for _, scope := range []Setup{s, s.inScope(true)} {
		if peek(scope.file("config.toml")).Get("shell_environment_policy") != nil {
			return names
		}
	}
	secretName, secretValue := regexp.MustCompile(unpassedName), regexp.MustCompile(unpassedValue)
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(entry, "=")
		if name != "" && !secretName.MatchString(name) && !secretValue.MatchString(value) {
			names = append(names, name)
		}
	}
	return names
}

func codexLimits(s Setup, l *limits) {
	for _, path := range filesIn(s.file("rules"), ".rules") {
		carryCodexRules(l, path)
	}
	for _, path := range []string{s.file("config.toml"), s.file("hooks.json")} {
		l.loseHooks(l.read(path), "PreToolUse", "Bash", path)
	}
}

func codexSteps(s Setup) (steps []string) {
	config := peek(s.inScope(true).file("config.toml"))
	if !s.User && !codexTrusts(config, s.Project) {
		steps = append(steps, "Start codex here and trust the folder; until then it ignores .codex.")
	}
	trusts := func(event string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(config.Table("hooks.state"))), func(key string) bool {
			path, _, found := strings.Cut(key, ":"+event+":")
			return found && system.SameFile(path, s.file("hooks.json"))
		})
	}
	if !trusts("user_prompt_submit") || !trusts("stop") {
		steps = append(steps, "In Codex, type /hooks and trust chipd's two hooks; they add results to a prompt, and show the chips.")
	}
	if config.Get("features.hooks") == false {
		steps = append(steps, "Remove hooks = false from [features] in "+s.inScope(true).file("config.toml")+".")
	}
	if path := s.file("config.toml"); peek(path).Get("mcp_servers.chipd.enabled") == false {
		steps = append(steps, "Remove enabled = false from [mcp_servers.chipd] in "+path+".")
	}
	return steps
}

func codexTrusts(config *settings.Document, project string) bool {
	for folder, value := range config.Table("projects") {
		entry, _ := value.(map[string]any)
		if entry["trust_level"] == "trusted" && paths.Inside(paths.Canonical(project), paths.Canonical(folder)) {
			return true
		}
	}
	return false
}
