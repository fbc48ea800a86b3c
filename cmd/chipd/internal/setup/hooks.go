package setup

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/cmd/chipd/internal/settings"
)

// hookSeconds is how long an agent waits for the hook, which gives up sooner.
const hookSeconds = 20

// hooks returns the edits that run "chipd hook" at the agent's events.
func (s Setup) hooks(timeout int) (edits []settings.Edit) {
	handler := map[string]any{"type": "command", "command": s.hookCommand(runtime.GOOS), "timeout": timeout}
	for _, event := range slices.Compact([]string{s.Agent.SessionEvent, s.Agent.PromptEvent, s.Agent.TurnEndEvent}) {
		if event != "" {
			edits = append(edits, settings.Add("hooks."+event, map[string]any{"hooks": []any{handler}}))
		}
	}
	return edits
}

// hookCommand is for the shell in which the agent runs hooks on that system. Its status
// is 0 even if chipd is gone or crashes, for which an agent would block the prompt.
func (s Setup) hookCommand(system string) string {
	words := slices.Concat([]string{filepath.ToSlash(s.Program), "hook", "--via-shell"}, s.Flags)
	call, quote := "", quoteForSh
	if system == "windows" && s.Agent.PowerShellHooks {
		call, quote = "& ", quoteForPowerShell
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return call + strings.Join(words, " ") + "; exit 0"
}

func quoteForSh(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangPOSIX) // it fails only for control characters
	return quoted
}

// quoteForPowerShell also doubles the curly quotes, which end a string there.
func quoteForPowerShell(word string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}
