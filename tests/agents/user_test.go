//go:build unix

package agenttest

import (
	"bytes"
	"context"
	"crypto/rand"
	"flag"
	"io/fs"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

var agentName = flag.String("agent", "", "the agent to test; run.sh sets it")

// patience is for one step of an agent on a slow and busy machine.
const patience = 2 * time.Minute

// promptMark is in each of the user's prompts.
const promptMark = "Carry on with the job"

type P = editortest.P

// user has a scratch home and project, an agent, and an editor on the project.
type user struct {
	*testing.T
	agent
	root     string
	env      []string
	original map[string]string // the files before setup
	shellOff bool
	model    model
	editor   *editortest.Process
}

// newUser skips the test unless it is for the agent, or names none.
func newUser(t *testing.T, only ...string) *user {
	if *agentName == "" {
		t.Skip("run.sh runs this, in a network namespace")
	}
	if len(only) > 0 && !slices.Contains(only, *agentName) {
		t.Skip("it is for other agents")
	}
	require.Contains(t, agents, *agentName)
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	require.False(t, slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	}), "an agent must not reach the network")

	root, err := os.MkdirTemp("/tmp", "chipd") //nolint:usetesting // a socket's path must be short
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(root) })
	u := &user{T: t, agent: agents[*agentName], root: root}
	u.model = model{u.write, make(chan request), t.Context().Done()}
	server := httptest.NewServer(u.model)
	t.Cleanup(server.Close)
	u.env = append(u.variables(server.URL), "LANG=C.UTF-8", "PATH="+os.Getenv("PATH"), "HOME="+u.path("home"), "TMPDIR="+u.path("tmp"), "CHIPD_SOCKET_DIR="+u.path("sockets"))
	u.append("tmp/.keep", "")
	u.append("project/sub/.keep", "")
	u.original = u.files(server.URL)
	for path, text := range u.original {
		u.append(path, text)
	}
	u.run("git", "init")
	u.editor = editortest.Spawn(t, u.commandUntil(context.Background(), "chipd", "serve", "--shared"))
	u.editor.Initialize()
	t.Cleanup(func() { _ = u.commandUntil(context.Background(), "chipd", "stop", "--all").Run() }) // else it ends after its linger
	return u
}

func (u *user) path(relative string) string { return filepath.Join(u.root, relative) }

func (u *user) append(path, text string) {
	require.NoError(u, os.MkdirAll(filepath.Dir(u.path(path)), 0o700))
	require.NoError(u, os.WriteFile(u.path(path), []byte(u.read(path)+text), 0o600))
}

// read returns "" for a folder or a missing file.
func (u *user) read(path string) string {
	data, _ := os.ReadFile(u.path(path))
	return string(data)
}

// project maps each path in it to its text.
func (u *user) project() map[string]string {
	tree := map[string]string{}
	require.NoError(u, fs.WalkDir(os.DirFS(u.root), "project", func(path string, _ fs.DirEntry, err error) error {
		if path == "project/.git" {
			return fs.SkipDir
		}
		tree[path] = u.read(path)
		return err
	}))
	return tree
}

func (u *user) command(args ...string) *exec.Cmd { return u.commandUntil(u.Context(), args...) }

func (u *user) commandUntil(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.path("project"), u.env, editortest.Patience
	return cmd
}

func (u *user) run(args ...string) string {
	u.Helper()
	output, err := u.command(args...).CombinedOutput()
	require.NoError(u, err, "%s", output)
	return string(output)
}

// awaitChip returns the editor's first chip whose label has the text, and that matches.
func (u *user) awaitChip(label string, matches func(wire.Chip) bool) (match wire.Chip) {
	u.Helper()
	editortest.AwaitNotification(u.editor.Editor, "chips/didChange", func(chat wire.Chat) bool {
		for _, match = range chat.Chips {
			if strings.Contains(match.Label, label) && matches(match) {
				return true
			}
		}
		return false
	})
	return match
}

// turn is one run of the agent, in which the test plays the model.
type turn struct {
	*user
	request request // that waits for an answer
	output  bytes.Buffer
	exited  chan error
}

// prompt returns at the agent's first request. The session is "" for a new conversation.
func (u *user) prompt(session string) *turn {
	u.Helper()
	return u.promptWith(session, u.free)
}

func (u *user) promptWith(session string, options []string) *turn {
	u.Helper()
	t := &turn{user: u, exited: make(chan error, 1)}
	cmd := u.command(append(u.args(session, promptMark), options...)...)
	cmd.Stdout, cmd.Stderr = &t.output, &t.output
	require.NoError(u, cmd.Start())
	go func() { t.exited <- cmd.Wait() }()
	t.next()
	return t
}

// next waits for the agent's next request.
func (t *turn) next() {
	t.Helper()
	select {
	case t.request = <-t.model.requests:
	case err := <-t.exited:
		require.FailNow(t, "the agent has exited", "%v: %s", err, &t.output)
	case <-time.After(patience):
		require.FailNow(t, "the agent has sent no request")
	}
}

func (t *turn) send(tool string, arguments P) {
	t.request.answer <- reply{rand.Text(), t.nameOf(tool), arguments}
}

// nameOf returns the name under which the model is offered one of chipd's tools.
func (u *user) nameOf(tool string) string {
	switch {
	case tool == "":
		return ""
	case tool == "execute" && u.shellOff && *agentName == "opencode":
		return "bash"
	}
	return u.toolPrefix + tool
}

// call waits for the request that has the tool's result.
func (t *turn) call(tool string, arguments P) {
	t.Helper()
	t.send(tool, arguments)
	t.next()
}

// end returns the conversation's session, once the agent has exited.
func (t *turn) end() (session string) {
	t.Helper()
	t.send("", nil)
	select {
	case err := <-t.exited:
		require.NoError(t, err, "%s", &t.output)
	case <-time.After(patience):
		require.FailNow(t, "the agent has not exited")
	}
	match := sessionID.FindStringSubmatch(t.output.String())
	require.NotNil(t, match, "no session in %s", &t.output)
	return match[1]
}
