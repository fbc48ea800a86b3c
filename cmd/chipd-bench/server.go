//go:build unix

package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/wire"
)

const (
	cols, rows = 120, 40
	// patience is how long any one thing may take.
	patience = 15 * time.Minute
	// secret is in the server's environment, so that masking has work to do.
	secret = "made-up-for-the-benchmark"
)

var secrets = []string{"BENCH_TOKEN=" + secret, "BENCH_PASSWORD=also-" + secret[:12], "BENCH_API_KEY=0123456789abcdef"}

type params = map[string]any

// server is a running "chipd serve", with this program as its editor.
type server struct {
	ctx    context.Context
	cmd    *exec.Cmd
	conn   jsonrpc2.Conn
	layers []string // of the sandbox, under the guard

	finishes sync.Map // by task id, a channel for the time at which its finished chip arrives
}

func (b *bench) newStateDir() string { return must(os.MkdirTemp(b.dir, "state")) }

func (b *bench) serve(stateDir string) *server { return b.serveIn(b.dir, stateDir, params{}) }

func (b *bench) serveIn(workspace, stateDir string, options params) *server {
	options["shell"] = b.shell
	s := &server{ctx: b.ctx, cmd: exec.Command(b.chipd, "serve", "--state-dir", stateDir)}
	s.cmd.Stderr = os.Stderr
	s.cmd.Env = append(s.cmd.Environ(), secrets...)
	stdio := struct {
		io.Reader
		io.WriteCloser
	}{must(s.cmd.StdoutPipe()), must(s.cmd.StdinPipe())}
	check(s.cmd.Start())
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stdio))
	s.conn.Go(context.Background(), s.notified)
	var initialized struct {
		Capabilities struct {
			Experimental struct {
				Chipd wire.Capabilities `json:"chipd"`
			} `json:"experimental"`
		} `json:"capabilities"`
	}
	s.call("initialize", params{"rootUri": "file://" + workspace, "initializationOptions": options}, &initialized)
	s.layers = initialized.Capabilities.Experimental.Chipd.Sandbox
	check(s.conn.Notify(b.ctx, "initialized", params{}))
	return s
}

func (s *server) notified(_ context.Context, request *jsonrpc2.Request) (any, error) {
	now := time.Now()
	var chat struct {
		Chips []struct{ TaskID, Status string }
	}
	if request.Method() == "chips/didChange" && json.Unmarshal(request.Params(), &chat) == nil {
		for _, chip := range chat.Chips {
			if chip.Status == "working" {
				continue
			}
			if arrived, ok := s.finishes.LoadAndDelete(chip.TaskID); ok {
				arrived.(chan time.Time) <- now
			}
		}
	}
	return nil, nil
}

// close waits for the server to exit.
func (s *server) close() {
	s.conn.Close()
	_ = s.cmd.Wait() // a server that failed has said so on stderr, and failed a call
}

func (s *server) pid() int { return s.cmd.Process.Pid }

func (s *server) call(method string, p params, result any) {
	_, err := s.conn.Call(s.ctx, method, p, result)
	expect(err == nil, "%s: %w", method, err)
}

// run returns the output of a command that must succeed, in the chat named "chat".
func (s *server) run(command string) string {
	var report wire.Report
	s.call("task/start", params{"chatId": "chat", "command": command, "cols": cols, "rows": rows, "waitMs": patience.Milliseconds()}, &report)
	expect(report.Task.Status == "completed", "%q is %s: %s", command, report.Task.Status, report.Output)
	return report.Output
}

func (s *server) start(chat, command string) wire.Task {
	var report wire.Report
	s.call("task/start", params{"chatId": chat, "command": command, "background": true}, &report)
	return report.Task
}

// finish runs a command in the background, and returns when its finished chip arrived.
func (s *server) finish(chat, taskID, command string) time.Time {
	arrived := make(chan time.Time, 1)
	s.finishes.Store(taskID, arrived)
	s.call("task/start", params{"chatId": chat, "taskId": taskID, "command": command, "background": true}, nil)
	var at time.Time
	select {
	case at = <-arrived:
	case <-s.conn.Done():
	case <-time.After(patience):
	}
	expect(!at.IsZero(), "no finished chip came for %q", command)
	return at
}

// expectWorking makes sure that a measurement was taken under the load it names.
func (s *server) expectWorking(chat string, count int) {
	var list wire.TaskList
	s.call("task/list", params{"chatId": chat}, &list)
	expect(len(list.Tasks) == count, "%d tasks are listed, not %d", len(list.Tasks), count)
	for _, task := range list.Tasks {
		expect(task.Status == "working", "%q is %s", task.Command, task.Status)
	}
}

func (s *server) closeChat(chat string) { s.call("chat/close", params{"chatId": chat}, nil) }
