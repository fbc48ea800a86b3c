package chips

import (
	"encoding/json"
	"strings"

	"github.com/chipd/chipd/internal/sandbox"
)

// aboutSandbox words what a task met in its sandbox, in a block of at most size bytes, or is "".
// A task that succeeded is no exception: its exit code may be that of a pipe's last part.
func aboutSandbox(report sandbox.Report, size int) string {
	var lines []string
	for _, path := range report.Changed {
		lines = append(lines, "changed, though it runs outside the sandbox; tell the user: "+path)
	}
	if len(report.Needs) > 0 {
		needs, _ := json.Marshal(report.Needs) // any strings can be
		lines = append(lines, "if what was blocked matters, run it again with needs "+string(needs))
	}
	for _, refusal := range report.Blocked {
		lines = append(lines, "blocked "+refusal.Kind+": "+refusal.Target)
	}
	if len(lines) == 0 {
		return ""
	}
	return "In the sandbox:\n" + fencedStart(strings.Join(lines, "\n"), size) + "\n\n"
}
