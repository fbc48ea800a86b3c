package setup

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
	mod "github.com/chipd/chipd/editors/claude"
)

const (
	// userMod names the mod of a setup for all projects.
	userMod = "chipd"
	// firstWithMods is that version of Claude Code.
	firstWithMods = "2.1.287"
	withoutMod    = " Until then there are no chips, Bash runs without chipd, and chipd's tools are not checked against the rules for Bash."
)

// modName differs for each project. Only a mod in the user's folder is loaded in
// all worktrees, so each project has its own there, which is off for the others.
func modName(s Setup) string {
	if s.User {
		return userMod
	}
	return userMod + "-" + digest([]byte(claudeRoot(s)))[:6]
}

func modSwitch(name string, on bool) settings.Edit {
	return settings.Set("enabledPlugins."+name+"@skills-dir", on)
}

func modFiles(s Setup) (files []fileEdits) {
	folder := s.inScope(true).file("skills", modName(s))
	texts := map[string]string{
		".claude-plugin/plugin.json": settings.Encode(map[string]any{
			"name": modName(s), "description": "Shows commands as chips above the prompt", "defaultEnabled": s.User,
		}) + "\n",
		"hooks/setup.ts": "export const setup = " + settings.Encode(map[string]any{
			"program": append([]string{s.Program}, s.Flags...), "keepShell": s.KeepShell,
		}) + ";\n",
	}
	names, _ := fs.Glob(mod.Mod, "hooks/*") // it is in the program
	for _, name := range append(names, ".claude-plugin/plugin.json") {
		if texts[name] == "" {
			code, _ := mod.Mod.ReadFile(name)
			texts[name] = string(code)
		}
		files = append(files, ownFile(filepath.Join(folder, name), texts[name]))
	}
	return files
}

// modSteps names what keeps the mod from loading.
func modSteps(s Setup) (steps []string) {
	managed := map[string]string{
		"darwin":  "/Library/Application Support/ClaudeCode",
		"windows": filepath.Join(os.Getenv("ProgramFiles"), "ClaudeCode"),
		"linux":   "/etc/claude-code",
	}[runtime.GOOS]
	for _, path := range append(allClaudeSettings(s), filepath.Join(managed, "managed-settings.json")) {
		document := peek(path)
		for _, name := range []string{"disableAllHooks", "allowManagedHooksOnly"} {
			if document.Get(name) == true {
				steps = append(steps, "Remove "+name+" from "+path+", which turns mods off, and results with a prompt too."+withoutMod)
			}
		}
		if document.Has(modSwitch(modName(s), false)) && !s.made(path, modSwitch(modName(s), false)) {
			steps = append(steps, "Enable the plugin "+modName(s)+", which "+path+" turns off."+withoutMod)
		}
	}
	said, _ := exec.Command(s.Agent.Name, "--version").Output() // one that is not on PATH is taken for new
	if version := numbersOf(string(said)); len(version) == 3 && slices.Compare(version, numbersOf(firstWithMods)) < 0 {
		steps = append(steps, "Update Claude Code to "+firstWithMods+" or later, which has mods."+withoutMod)
	}
	return steps
}

// numbersOf reads the version that a text starts with.
func numbersOf(text string) (numbers []int) {
	version, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	for part := range strings.SplitSeq(version, ".") {
		if number, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
