//go:build unix

package main

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// beVersion gives the program under test another version.
const beVersion = "CHIPD_TEST_VERSION"

func init() { version = os.Getenv(beVersion) }

// hostPlace is a place whose hosts are stopped, and checked for faults, when the test ends.
type hostPlace struct {
	*place
	races string // a folder for the race detector's reports, since a host has no stderr
}

func newHostPlace(t *testing.T) *hostPlace {
	t.Parallel()
	p := &hostPlace{newPlace(t), t.TempDir()}
	t.Cleanup(func() {
		p.commandLine("stop", "--all")
		p.stopHosts()
		assert.NotRegexp(t, "level=ERROR|panic", p.hostLog())
		assert.Empty(t, p.contents(p.races, "*"))
	})
	return p
}

func (p *hostPlace) command(args ...string) *exec.Cmd {
	cmd := p.chipd(args...)
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0 log_path='"+filepath.Join(p.races, "race")+"'")
	return cmd
}

// proxy starts an editor's server, with more variables, and does not initialize it.
func (p *hostPlace) proxy(env ...string) *editortest.Process {
	cmd := p.command("serve", "--shared")
	cmd.Env = append(cmd.Env, env...)
	return editortest.Spawn(p.t, cmd)
}

// join is proxy, initialized with a short grace.
func (p *hostPlace) join(env ...string) *editortest.Process {
	editor := p.proxy(env...)
	editor.Initialize(P{"initializationOptions": P{"killGraceMs": 200}})
	return editor
}

func (p *hostPlace) glob(dir, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	require.NoError(p.t, err)
	return paths
}

func (p *hostPlace) contents(dir, pattern string) string {
	var all strings.Builder
	for _, path := range p.glob(dir, pattern) {
		text, err := os.ReadFile(path)
		require.NoError(p.t, err)
		all.Write(text)
	}
	return all.String()
}

func (p *hostPlace) hostLog() string { return p.contents(p.stateDir, "hosts/*.log") }

// hostPIDs returns the hosts that this test has started, in their order.
func (p *hostPlace) hostPIDs() []int { return editortest.PIDs(p.t, p.hostLog()) }

func (p *hostPlace) hostPID() int {
	pids := p.hostPIDs()
	return pids[len(pids)-1]
}

// requestStop greets a host as every version must understand it. The connection
// ends when the host's tasks are gone.
func requestStop(socket string) (net.Conn, error) {
	conn, err := net.Dial("unix", socket)
	if err == nil {
		_, err = io.WriteString(conn, `{"version":"any","stop":true}`+"\n")
	}
	return conn, err
}

func (p *hostPlace) sockets() []string { return p.glob(p.socketDir, "*.sock") }

func (p *hostPlace) stopHosts() {
	for _, socket := range p.sockets() {
		if conn, _ := requestStop(socket); conn != nil { // a killed host's socket is stale
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}
	p.awaitNoOwner()
}

// awaitNoOwner blocks until no server holds the store. A killed one's lock can
// outlast it for a moment, in a child that it had just forked.
func (p *hostPlace) awaitNoOwner() {
	for _, path := range p.glob(p.stateDir, "workspaces/*/owners/*") {
		if owner, err := os.Open(path); err == nil {
			require.NoError(p.t, syscall.Flock(int(owner.Fd()), syscall.LOCK_SH))
			owner.Close()
		}
	}
}
