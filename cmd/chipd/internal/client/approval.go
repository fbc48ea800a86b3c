package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/wire"
)

// Question words a task's approval as plain text. Each line of what the model
// or a command wrote is indented, so none can pass for ours.
func Question(task wire.Task) string {
	a := task.Approval
	var lines []string
	switch {
	case a.Input:
		lines = []string{"Type this", indented(a.Command), "into this command?", indented(escape.Invisible(task.Command))}
		if task.Prompt != nil {
			lines = append(lines, "It asks:", indented(escape.Invisible(task.Prompt.Text)))
		}
	case a.Signal != "":
		lines = []string{fmt.Sprintf("Send %s to this command?", a.Signal), indented(a.Command)}
	default:
		lines = []string{"Run this in " + oneLine(a.Cwd) + "?", indented(a.Command)}
	}
	lines = append(lines, oneLine(strings.TrimSuffix(a.Reason, "."))+".")
	if len(a.Needs) > 0 {
		lines = append(lines, "Beyond the sandbox: "+oneLine(strings.Join(a.Needs, ", ")))
	}
	if a.Always != "" {
		lines = append(lines, `"Always": `+oneLine(a.Always)+".")
	}
	return strings.Join(lines, "\n")
}

// OffersChat reports whether the person may say yes for the chat's later commands too.
func OffersChat(a *wire.Approval) bool {
	return len(a.Needs) > 0 && !a.Input && !slices.Contains(a.Needs, "unsandboxed")
}

func indented(text string) string { return "    " + strings.ReplaceAll(text, "\n", "\n    ") }
func oneLine(text string) string  { return strings.ReplaceAll(text, "\n", "⟨U+000A⟩") }
