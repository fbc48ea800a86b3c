//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// agent calls the tools as a model would, for a person who answers "always".
type agent struct {
	*server
	asked   []string // the needs of each question, and its command
	blocked []string // the targets
}

// toolResult is what the agent reads of a result.
type toolResult struct {
	URL     string
	Blocked []struct{ Target string }
}

// newAgent starts a server with rules of its own, and the user's real tools and caches.
func (b *bench) newAgent(workspace string, guard bool) *agent {
	env := params{"XDG_CONFIG_HOME": must(os.MkdirTemp(b.dir, "config")), "GOENV": output(exec.Command("go", "env", "GOENV"))}
	return &agent{server: b.serveIn(workspace, b.newStateDir(), params{"guard": guard, "env": env})}
}

// execute runs a command that may ask, and must succeed or become ready.
func (a *agent) execute(command string) toolResult {
	reply := a.callTool("execute", params{"command": command, "timeout": "1ms"})
	task := reply.Task
	if question := task.Approval; question != nil {
		a.asked = append(a.asked, strings.Join(question.Needs, " ")+" for `"+command+"`")
		a.call("task/approve", params{"taskId": task.ID, "approvalId": question.ID, "always": question.Always != ""}, nil)
	}
	if task.Status == "working" {
		reply = a.callTool("process_output", params{"process_id": task.ID, "wait_timeout": patience.String()})
	}
	return a.read(reply)
}

func (a *agent) callTool(name string, arguments params) wire.CallResult {
	var reply wire.CallResult
	a.call("tools/call", params{"chatId": "agent", "name": name, "arguments": arguments}, &reply)
	expect(!reply.IsError, "%s: %s", name, reply.Text)
	return reply
}

func (a *agent) read(reply wire.CallResult) (result toolResult) {
	expect(reply.Task.Status == "completed" || reply.Task.Phase == "ready", "%q did not succeed: %s", reply.Task.Command, reply.Text)
	check(json.Unmarshal(reply.Data, &result))
	for _, refusal := range result.Blocked {
		a.blocked = append(a.blocked, refusal.Target)
	}
	return result
}

// newFolder returns a new folder with the files, given by their paths in it.
func (b *bench) newFolder(files map[string]string) string {
	dir := must(os.MkdirTemp(b.dir, "project"))
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(os.MkdirAll(filepath.Dir(path), 0o700))
		check(os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}
