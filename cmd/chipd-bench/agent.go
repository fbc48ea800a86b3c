//go:build unix

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/wire"
)

// agent calls the tools as a model would, for a person who answers "always".
type agent struct {
	*server
	asked []string // the needs of each question, and its command
}

// newAgent starts a server with rules of its own, and the user's real tools and caches.
func (b *bench) newAgent(workspace string, guard bool) *agent {
	env := params{"XDG_CONFIG_HOME": must(os.MkdirTemp(b.dir, "config")), "GOENV": output(exec.Command("go", "env", "GOENV"))}
	return &agent{server: b.serveIn(workspace, b.newStateDir(), params{"guard": guard, "env": env})}
}

// execute runs a command that must succeed or become ready.
func (a *agent) execute(command string) {
	reply := a.attempt(command, nil)
	expect(succeeded(reply.Task), "%q did not succeed: %s", command, reply.Text)
}

func succeeded(task *wire.Task) bool { return task.Status == "completed" || task.Phase == "ready" }

// attempt runs a command that may ask, until it ends, is ready or waits for input.
func (a *agent) attempt(command string, needs []string) wire.CallResult {
	reply := a.callTool("execute", params{"command": command, "needs": needs, "timeout": "1ms"})
	task := reply.Task
	if question := task.Approval; question != nil {
		a.asked = append(a.asked, cmp.Or(strings.Join(question.Needs, " "), "consent")+" for `"+command+"`")
		a.call("task/approve", params{"taskId": task.ID, "approvalId": question.ID, "always": question.Always != ""}, nil)
	}
	if task.Status == "working" {
		reply = a.callTool("process_output", params{"process_id": task.ID, "wait_timeout": patience.String()})
	}
	return reply
}

func (a *agent) callTool(name string, arguments params) wire.CallResult {
	var reply wire.CallResult
	a.call("tools/call", params{"chatId": "agent", "name": name, "arguments": arguments}, &reply)
	expect(!reply.IsError, "%s: %s", name, reply.Text)
	return reply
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
