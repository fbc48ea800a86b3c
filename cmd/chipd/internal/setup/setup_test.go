//go:build unix

package setup

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy"
)

// scratch is a folder with a home and a project, by paths relative to it.
type scratch struct {
	*testing.T
	Setup
	root string
}

func newScratch(t *testing.T, agent Agent, files map[string]string) *scratch {
	root := t.TempDir()
	s := &scratch{t, Setup{Agent: agent, Project: root + "/project", Home: root + "/home", StateDir: t.TempDir(), Program: "/opt/my tools/chipd"}, root}
	t.Setenv("HOME", s.Home)
	for _, name := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"} {
		t.Setenv(name, "")
	}
	s.write("home/.profile", "")
	s.write("project/README", "")
	for path, text := range files {
		s.write(path, text)
	}
	return s
}

func (s *scratch) write(path, text string) {
	path = filepath.Join(s.root, path)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s, os.WriteFile(path, []byte(text), 0o644))
}

// tree maps each file to its text, and each folder to "".
func (s *scratch) tree() map[string]string {
	tree := map[string]string{}
	require.NoError(s, fs.WalkDir(os.DirFS(s.root), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(s.root, path))
		tree[path] = string(data)
		return err
	}))
	return tree
}

func (s *scratch) apply() Report {
	report, err := s.Apply(false)
	require.NoError(s, err)
	return report
}

func (s *scratch) undo() {
	_, err := s.Undo(false)
	require.NoError(s, err)
}

func (s *scratch) decide(command string) policy.Decision {
	return policy.For(s.Project, os.Getenv, true).Check(policy.Request{Command: command, Dir: s.Project, Shell: "bash"}).Decision
}

var handWritten = map[string]string{
	"home/.claude.json":                   `{"numStartups": 12345678901234567890, "mcpServers": {}}`,
	"home/.claude/settings.json":          "\uFEFF{\r\n    \"permissions\": {\"deny\": [\"Bash(git push:*)\"]}\r\n}",
	"project/.mcp.json":                   `{"mcpServers": {"chipd": {"command": "chipd", "args": ["mcp"], "env": {"A": "1"}}}}`,
	"project/.claude/settings.local.json": "",
	"home/.codex/config.toml":             "# mine\n[features]\nshell_tool = true # on\n[mcp_servers.other]\ncommand = \"x\"",
	"home/.codex/rules/default.rules":     `prefix_rule(["git", "push"], "forbidden")`,
	"project/.codex/config.toml":          "mcp_servers = { other = { command = 'x' } }\r\n",
	"home/.gemini/settings.json":          "// mine\n{\n\t\"tools\": {\"exclude\": [\"run_shell_command(git push)\"]} /* why */\n}\n",
	"home/.config/chipd/policy.toml":      "# my rules\n[[rule]]\ncommand = \"reboot\"\ndecision = \"deny\"\n",
}

// withRules are the agents whose rules setup carries over. The others apply their own to chipd's commands, or have none.
var withRules = []string{"claude", "codex", "gemini"}

func TestSetupCanBeRepeatedAndUndone(t *testing.T) {
	for _, agent := range Agents {
		for _, user := range []bool{false, true} {
			for _, files := range []map[string]string{nil, handWritten} {
				s := newScratch(t, agent, files)
				s.User, s.KeepShell = user, files == nil
				before := s.tree()

				planned, err := s.Apply(true)
				require.NoError(t, err)
				assert.Equal(t, before, s.tree(), "after a dry run")
				assert.Equal(t, planned.Changes, s.apply().Changes)
				after := s.tree()
				again := s.apply()
				assert.Empty(t, again.Changes)
				assert.Empty(t, again.NotCarried)
				assert.Equal(t, after, s.tree())
				assert.Equal(t, files != nil && slices.Contains(withRules, agent.Name), s.decide("git push") == policy.Deny)
				status, err := s.Status()
				require.NoError(t, err)
				assert.Equal(t, s.Program, status.Command)
				assert.Empty(t, status.Drift)

				s.undo()
				assert.Equal(t, before, s.tree())
			}
		}
	}
}

func TestEachNamedAgentOfTheTableCanBeSetUp(t *testing.T) {
	for _, known := range agents.All {
		listed := slices.ContainsFunc(Agents, func(agent Agent) bool { return agent.Name == known.Name })
		assert.Equal(t, known.Name != "", listed, "%q must be in Agents", known.Name)
	}
}

// What setup writes makes an agent run a program, so a sandboxed command must not write there.
func TestSetupEditsOnlyWhatTheSandboxProtects(t *testing.T) {
	for _, agent := range Agents {
		s := newScratch(t, agent, nil)
		for _, s.User = range []bool{false, true} {
			for _, file := range agent.edits(s.Setup) {
				assert.True(t, paths.InsideAny(file.path, agents.Settings(s.Project, s.Home, os.Getenv)), "add %s to the table of agents", file.path)
			}
		}
	}
}

func TestSetupWithOtherFlagsReplacesTheEarlierOne(t *testing.T) {
	s := newScratch(t, claude, handWritten)
	before := s.tree()
	s.apply()

	s.KeepShell, s.Program = true, "/bin/chipd"
	s.apply()

	text := s.tree()["project/.claude/settings.local.json"]
	assert.NotContains(t, text, "Bash")
	assert.NotContains(t, text, "my tools")
	assert.Equal(t, 2, strings.Count(text, "/bin/chipd hook"))
	s.undo()
	assert.Equal(t, before, s.tree())
}

func TestOwnFilesAreReplacedAndRemoved(t *testing.T) {
	text := "#!/bin/sh\n"
	s := newScratch(t, claude, nil)
	s.Agent.edits = func(s Setup) []fileEdits {
		return append(claude.edits(s), ownFile(s.file("a", "run"), text), ownFile(s.file("a", "b", "plugin.json"), text))
	}
	before := s.tree()
	s.apply()
	text += "exit 0\n"
	s.apply()

	assert.Equal(t, text, s.tree()["project/.claude/a/b/plugin.json"])
	assert.NoError(t, exec.Command(s.file("a", "run")).Run())
	s.undo()
	assert.Equal(t, before, s.tree())

	s.apply()
	s.write("project/.claude/a/run", "mine")
	s.undo()
	assert.Equal(t, "mine", s.tree()["project/.claude/a/run"])
	assert.NoDirExists(t, s.file("a", "b"))
}

func TestUndoKeepsWhatOthersChangedSince(t *testing.T) {
	const path, since = "home/.codex/config.toml", "\n[projects.a]\ntrust_level = \"trusted\"\n"
	s := newScratch(t, codex, handWritten)
	s.User = true
	s.apply()
	s.write(path, s.tree()[path]+"\n[mcp_servers.chipd.env]\nA = \"1\"\n"+since)
	s.apply()

	s.undo()

	assert.Equal(t, handWritten[path]+"\n"+since, s.tree()[path])
}

func TestAgentsThatShareARuleFileAreUndoneInAnyOrder(t *testing.T) {
	s := newScratch(t, claude, handWritten)
	before := s.tree()
	sharing := []Agent{claude, codex, gemini}
	for _, s.Agent = range sharing {
		s.apply()
	}
	for _, s.Agent = range sharing {
		assert.Equal(t, policy.Deny, s.decide("git push"))
		s.undo()
	}
	assert.Equal(t, before, s.tree())
}

func TestNoFileIsWrittenIfOneCannotBeParsed(t *testing.T) {
	s := newScratch(t, claude, map[string]string{"project/.claude/settings.local.json": "{\n\"permissions\": {\n\"deny\": [\"a\" \"b\"]}}"})
	before := s.tree()

	_, err := s.Apply(false)

	require.ErrorContains(t, err, "settings.local.json cannot be read: line 3")
	assert.Equal(t, before, s.tree())
}

func TestLinkAndModeOfAFileStay(t *testing.T) {
	s := newScratch(t, claude, map[string]string{"home/dotfiles/mcp.json": "{}"})
	require.NoError(t, os.Symlink(s.Home+"/dotfiles/mcp.json", s.Home+"/.claude.json"))
	before, err := os.Stat(s.Home + "/.claude.json")
	require.NoError(t, err)

	s.apply()

	assert.Contains(t, s.tree()["home/dotfiles/mcp.json"], "chipd")
	after, err := os.Stat(s.Home + "/.claude.json")
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
}

func TestLimitsAreCarriedOverOrNamed(t *testing.T) {
	files := map[string]string{
		"home/.claude/settings.json":    `{"permissions": {"deny": ["Bash(git push *)", "Bash(curl * | sh)", "Edit", "Edit(.env)"], "allow": ["Bash(make:*)"]}}`,
		"project/.claude/settings.json": `{"permissions": {"deny": ["Bash(git pull*)"], "ask": ["Bash(npm publish)"]}}`,
		"home/.codex/rules/a.rules": `
# prefix_rule(pattern = ["make"], decision = "forbidden")
prefix_rule(pattern = ["make"])
prefix_rule(
    pattern = ['git', ["push", "pull"]],
    decision = "forbidden",
)
[prefix_rule(pattern = [tool], decision = "forbidden") for tool in ["curl"]]`,
		"project/.codex/rules/b.rules":  `prefix_rule(decision = "prompt", pattern = ["npm", "publish"])`,
		"project/.gemini/settings.json": `{"tools": {"confirmationRequired": ["run_shell_command(npm publish)"]}}`,
		"home/.gemini/policies/a.toml": `rule = [
{toolName = "run_shell_command", commandPrefix = ["git push", "git pull"], decision = "deny"},
{toolName = "run_shell_command", commandPrefix = "make", decision = "allow"},
{toolName = ["run_shell_command"], commandRegex = "curl.*sh", decision = "deny"}]`,
	}
	for agent, lost := range map[*Agent][]string{&claude: {"Bash(curl * | sh)", "Edit(.env)", "Bash(git pull*)"}, &codex: {"line 8 in"}, &gemini: {"curl.*sh"}} {
		s := newScratch(t, *agent, files)

		report := s.apply()

		assert.Equal(t, policy.Deny, s.decide("cd . && git push origin"))
		assert.Equal(t, policy.Deny, s.decide("git pull"))
		assert.Equal(t, policy.Ask, s.decide("npm publish"))
		assert.Equal(t, policy.Allow, s.decide("make"))
		require.Len(t, report.NotCarried, len(lost))
		for i, want := range lost {
			assert.Contains(t, report.NotCarried[i], want)
		}
		s.KeepShell = true
		assert.Equal(t, agent != &claude, s.apply().Asks)
		s.User = true
		assert.Contains(t, strings.Join(s.apply().NotCarried, "\n"), "without --user")
	}
}

func TestCodexGetsTheUsersVariablesButNoCredentials(t *testing.T) {
	s := newScratch(t, codex, nil)
	plain := []string{"MY_SDK_ROOT", "CLASSPATH", "GIT_AUTHOR_NAME", "PATCH_LEVEL", "BYPASS_CACHE"}
	secret := []string{"MY_API_KEY", "GH_PAT", "DB_PASS", "MYSQL_PWD", "SSHPASS", "SMTP_PW", "NPM_AUTH", "GPG_PASSPHRASE", "SENTRY_DSN"}
	for _, name := range append(plain, secret...) {
		t.Setenv(name, "dummy")
	}
	t.Setenv("DATABASE_URL", "postgres://app:my-dog-rex@db.internal/x")

	s.apply()

	passed := peek(s.file("config.toml")).Items("mcp_servers.chipd.env_vars")
	assert.Subset(t, passed, plain)
	for _, name := range append(secret, "DATABASE_URL") {
		assert.NotContains(t, passed, name)
	}
}

func TestUndoTakesOnlyOurHookOutOfAGroupThatTheUserAddedTo(t *testing.T) {
	const path = "project/.codex/hooks.json"
	s := newScratch(t, codex, nil)
	s.apply()
	edited := strings.Replace(s.tree()[path], `"type": "command"`, `"type": "command"}, {"command": "mine"`, 1)
	s.write(path, strings.ReplaceAll(edited, `"timeout": 20`, `"timeout": 5`))

	assert.Empty(t, s.apply().Changes)
	s.undo()

	assert.JSONEq(t, `{"hooks": {"UserPromptSubmit": [{"hooks": [{"command": "mine"}]}]}}`, s.tree()[path])
}

func TestHookRunsInPowerShellFromAPathWithASpace(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil {
		t.Skip("there is no pwsh")
	}
	const program = "Ann's $new ‘tools’/chipd"
	s := newScratch(t, gemini, map[string]string{program: "#!/bin/sh\necho \"$@\" \"$(cat)\"; exit 2\n"})
	s.Program, s.Flags = filepath.Join(s.root, program), []string{"--state-dir", "my state"}
	require.NoError(t, os.Chmod(s.Program, 0o700))
	hook := exec.Command("pwsh", "-NoProfile", "-NonInteractive", "-Command", s.hookCommand("windows"))
	hook.Stdin = strings.NewReader("event")

	output, err := hook.Output()

	require.NoError(t, err)
	assert.Equal(t, "hook --via-shell --state-dir my state event\n", string(output))
}

func TestSetupNamesTheSettingThatKeepsChipdOff(t *testing.T) {
	files := map[string]string{
		"project/.claude/settings.json": `{"disableAllHooks": true}`,
		"project/.codex/config.toml":    "[mcp_servers.chipd]\nenabled = false\n",
		"home/.gemini/settings.json":    `{"mcp": {"excluded": ["chipd"]}}`,
	}
	for agent, setting := range map[*Agent]string{&claude: "there are no chips", &codex: "enabled = false", &gemini: "mcp.excluded"} {
		report := newScratch(t, *agent, files).apply()

		assert.Contains(t, strings.Join(report.Steps, "\n"), setting)
	}
}
