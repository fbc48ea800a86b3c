package chips

import (
	"strings"

	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/tasks"
)

// aboutSandbox words what a task met in its sandbox, in a block of at most size
// bytes. It is "" if that was nothing, or only refusals that did no harm.
func aboutSandbox(status tasks.Status, report sandbox.Report, size int) string {
	var lines []string
	for _, path := range report.Changed {
		lines = append(lines, "changed, though it runs outside the sandbox; tell the user: "+path)
	}
	if status == tasks.Failed {
		for _, refusal := range report.Blocked {
			line := "blocked " + refusal.Kind + ": " + refusal.Target
			if refusal.Need != "" {
				line += ` (needs "` + refusal.Need + `")`
			}
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "In the sandbox:\n" + fencedStart(strings.Join(lines, "\n"), size) + "\n\n"
}
