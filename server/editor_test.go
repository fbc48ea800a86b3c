//go:build unix

package server_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/server"
)

type P = editortest.P

const long = editortest.Long

func TestMain(m *testing.M) {
	if act, ok := actors[os.Getenv("CHIPD_TEST_ACTOR")]; ok {
		act()
		return
	}
	editortest.RunManyAtOnce()
	goleak.VerifyTestMain(m)
}

// actors are programs that the test binary can be, for what no Unix tool does.
var actors = map[string]func(){}

// actor returns the command that runs one.
func actor(t *testing.T, name string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return "env GORACE=atexit_sleep_ms=0 CHIPD_TEST_ACTOR=" + name + " '" + self + "'"
}

// site is a server in this process, with a workspace and a state folder.
type site struct {
	t         *testing.T
	workspace string
	stateDir  string
	env       []string
	server    *server.Server
	log       lockedBuffer
	close     func() // ends its connections and closes it; the test's end does too
	hangUps   []func()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func newSite(t *testing.T, shared bool) *site {
	workspace, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return openSite(t, workspace, t.TempDir(), shared)
}

func openSite(t *testing.T, workspace, stateDir string, shared bool) *site {
	s := &site{t: t, workspace: workspace, stateDir: stateDir, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + workspace, "LANG=C.UTF-8"}}
	s.server = server.New(server.Config{Version: "test", StateDir: stateDir, Log: slog.New(slog.NewTextHandler(&s.log, nil)), Shared: shared})
	s.close = sync.OnceFunc(func() {
		for _, hangUp := range s.hangUps {
			hangUp()
		}
		s.server.Close()
		assert.NotContains(t, s.log.String(), "level=ERROR")
	})
	t.Cleanup(s.close)
	return s
}

// at returns the same server for clients in a folder below the workspace, which it makes.
func (s *site) at(folder string) *site {
	other := &site{t: s.t, workspace: s.path(folder), stateDir: s.stateDir, env: s.env, server: s.server}
	require.NoError(s.t, os.MkdirAll(other.workspace, 0o700))
	s.hangUps = append(s.hangUps, func() {
		for _, hangUp := range other.hangUps {
			hangUp()
		}
	})
	return other
}

// neighbour returns another lone server on the same folders.
func (s *site) neighbour() *site { return openSite(s.t, s.workspace, s.stateDir, false) }

type editor struct {
	*editortest.Editor
	*site
	hangUp func() // as when the editor dies; returns once the server has noticed
}

// connect returns an editor that has not yet initialized.
func (s *site) connect() *editor {
	serverIn, editorOut, err := os.Pipe()
	require.NoError(s.t, err)
	editorIn, serverOut, err := os.Pipe()
	require.NoError(s.t, err)
	served := make(chan struct{})
	go func() {
		defer close(served)
		defer serverIn.Close()
		defer serverOut.Close()
		s.server.Serve(context.Background(), serverIn, serverOut, server.Client{Dir: s.workspace, Env: s.env})
	}()
	hangUp := func() {
		editorOut.Close()
		editorIn.Close()
		<-served
	}
	s.hangUps = append(s.hangUps, hangUp)
	return &editor{editortest.Connect(s.t, editorIn, editorOut), s, hangUp}
}

// editor connects and initializes, with the initializationOptions if given.
func (s *site) editor(options ...P) *editor {
	ed := s.connect()
	ed.Initialize(P{"initializationOptions": append(options, nil)[0]})
	return ed
}

// newEditor returns an editor with a lone server, in a test that runs beside others.
func newEditor(t *testing.T, options ...P) *editor {
	t.Parallel()
	return newSite(t, false).editor(options...)
}

func (s *site) path(name string) string { return filepath.Join(s.workspace, name) }

func (s *site) write(name, text string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o700))
}

// gate returns a command that blocks until open is called.
func (s *site) gate(name string) (command string, open func()) {
	return "until [ -e " + name + " ]; do sleep 0.02; done", func() { s.write(name, "") }
}

// stored returns the contents of all files in the state folder, by path.
func (s *site) stored() map[string]string {
	files := map[string]string{}
	require.NoError(s.t, filepath.WalkDir(s.stateDir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := os.ReadFile(path) // a temporary file may be gone by now
			files[path] = string(text)
		}
		return err
	}))
	return files
}
