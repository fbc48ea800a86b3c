package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

type params = map[string]any

// editor is a running "chipd serve", with this program as its client.
type editor struct {
	ctx  context.Context
	cmd  *exec.Cmd
	conn jsonrpc2.Conn

	stateDir string
	received transcript
}

// transcript is safe for concurrent use.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *transcript) bytes() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text
}

func serve(ctx context.Context, chipd, home, workspace string, env []string) (*editor, error) {
	stateDir := filepath.Join(home, "state")
	cmd := exec.Command(chipd, "serve", "--state-dir", stateDir)
	cmd.Env, cmd.Stderr = env, os.Stderr
	stdout, outErr := cmd.StdoutPipe()
	stdin, inErr := cmd.StdinPipe()
	if err := errors.Join(outErr, inErr, cmd.Start()); err != nil {
		return nil, err
	}
	e := &editor{ctx: ctx, cmd: cmd, stateDir: stateDir}
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{io.TeeReader(stdout, &e.received), stdin}))
	e.conn.Go(context.Background(), func(context.Context, *jsonrpc2.Request) (any, error) { return nil, nil })
	if err := e.call("initialize", params{"rootUri": "file://" + workspace}, nil); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *editor) call(method string, p params, result any) error {
	_, err := e.conn.Call(e.ctx, method, p, result)
	return err
}

// close waits for the server, which ends its tasks, to exit.
func (e *editor) close() {
	e.conn.Close()
	_ = e.cmd.Wait() // a server that failed has said so on stderr, and failed a call
}
