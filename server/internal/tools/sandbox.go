package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/rpc"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/server/internal/reply"
	"github.com/chipd/chipd/tasks"
)

// needs is a list, which a model may also write as its only item.
type needs []string

func (n *needs) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil { // so is null
		data = []byte(text)
		if !strings.HasPrefix(text, "[") {
			*n = slices.DeleteFunc(needs{text}, func(need string) bool { return need == "" })
			return nil
		}
	}
	if json.Unmarshal(data, (*[]string)(n)) != nil {
		return errors.New(`a list such as ["network", "write:/data"]`)
	}
	return nil
}

// addSandbox adds what the task has met in its sandbox.
func (c *call) addSandbox(res *result, s tasks.Snapshot) {
	var report sandbox.Report
	if s.Outcome != nil {
		report = s.Outcome.Sandbox
	} else if task, err := c.Manager.Find(s.ID); err == nil {
		report = task.SandboxReport()
	}
	res.Blocked = reply.Blocked(report)
	if len(report.Blocked) > 0 {
		res.addNote(aboutBlocked(report.Blocked, s.Status() == tasks.Completed))
	}
	if namesNone := len(c.Layers) > 0 && !slices.Contains(c.Layers, "seccomp"); namesNone && s.Status() == tasks.Failed {
		res.addNote(c.once("This machine's sandbox cannot tell what it blocks. After a permission or network error, run the command again with needs."))
	}
	if len(report.Changed) > 0 {
		res.addNote(fmt.Sprintf("It changed %s, which other programs obey outside the sandbox; tell the user.", rpc.Marshal(report.Changed)))
	}
}

func aboutBlocked(refusals []sandbox.Refusal, succeeded bool) string {
	var narrowest []string
	for _, refusal := range refusals {
		if refusal.Need != "" && !slices.Contains(narrowest, refusal.Need) {
			narrowest = append(narrowest, refusal.Need)
		}
	}
	switch {
	case len(narrowest) == 0:
		return `Only the need "unsandboxed" would allow what the sandbox blocked.`
	case succeeded:
		return fmt.Sprintf("It succeeded in spite of what the sandbox blocked; needs %s would allow that.", rpc.Marshal(narrowest))
	default:
		return fmt.Sprintf("If what the sandbox blocked matters, run it again with needs %s, whatever its own errors advise.", rpc.Marshal(narrowest))
	}
}
