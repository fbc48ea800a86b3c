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
		res.addNote(aboutBlocked(report, s.Status() == tasks.Failed))
	}
	if namesNone := len(c.Layers) > 0 && !slices.Contains(c.Layers, "seccomp"); namesNone && s.Status() == tasks.Failed {
		res.addNote(c.once("This machine's sandbox cannot tell what it blocks. After a permission or network error, run the command again with needs."))
	}
	if len(report.Changed) > 0 {
		res.addNote(fmt.Sprintf("It changed %s, which other programs obey outside the sandbox; tell the user.", rpc.Marshal(report.Changed)))
	}
}

// aboutBlocked does not go by the exit code, which may be that of a pipe's last part, or of a program that made do.
func aboutBlocked(report sandbox.Report, failed bool) string {
	note := "The output may be wrong or incomplete because of the sandbox."
	if failed {
		note = "The failure may be the sandbox's, whatever the errors advise."
	}
	ungrantable := slices.ContainsFunc(report.Blocked, func(r sandbox.Refusal) bool { return r.Need == "" })
	if len(report.Needs) > 0 {
		note += fmt.Sprintf(" If what it blocked matters, run the command again with needs %s.", rpc.Marshal(report.Needs))
	}
	if slices.ContainsFunc(report.Blocked, func(r sandbox.Refusal) bool { return r.Kind == sandbox.Signal }) {
		note += " A process that this chat did not start is still running; ask the user before you end it."
	}
	switch {
	case ungrantable && len(report.Needs) > 0:
		note += ` Some of it only the need "unsandboxed" would allow.`
	case ungrantable:
		note += ` Only the need "unsandboxed" would allow what it blocked.`
	}
	return note
}

// describeSandbox is the sentence of the description of execute.
func describeSandbox(layers []string) string {
	text := "It runs in a sandbox that can write only to the workspace, /tmp and build caches, reach only localhost, " +
		"and signal only this chat's processes. Name more in needs, which asks the user; installs ask by themselves."
	if !slices.Contains(layers, "seccomp") {
		text += " Results do not say what it blocked, so suspect it after a permission or network error, or odd output."
	}
	return text
}

// daemon is a process that a command of the chat has left running in the sandbox.
type daemon struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
}

// listDaemons also returns a line for each.
func (c *call) listDaemons() (daemons []daemon, lines []string) {
	const limit = 20
	for _, d := range c.Manager.Daemons(c.ChatID) {
		if len(daemons) < limit {
			name := c.Mask(d.Name)
			daemons = append(daemons, daemon{d.PID, name})
			lines = append(lines, fmt.Sprintf("daemon, pid %d, which kill reaches: %s", d.PID, name))
		}
	}
	return daemons, lines
}
