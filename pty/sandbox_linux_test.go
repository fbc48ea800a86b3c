package pty

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/sandbox"
)

// inEachSandbox runs a test with all layers, and with each way of turning some off. The commands that it makes
// have one workspace and chat, and the variable HOME leads to a folder that they cannot write to.
func inEachSandbox(t *testing.T, test func(t *testing.T, sandboxed func(script string, grants ...string) Command)) {
	ways := []string{"", "mounts", "landlock", "seccomp", "mounts,seccomp"}
	if layers := editortest.DemandedLayers(); layers != nil {
		require.Equal(t, layers, sandbox.Layers())
		ways = ways[:1]
	}
	for _, off := range ways {
		t.Run("without "+off, func(t *testing.T) {
			t.Setenv("CHIPD_SANDBOX_OFF", off)
			if len(sandbox.Layers()) == 0 {
				t.Skip("this machine lacks the other layers")
			}
			workspace, env := t.TempDir(), []string{"HOME=" + t.TempDir()}
			test(t, func(script string, grants ...string) Command {
				request := sandbox.Request{Workspace: workspace, Env: env, Network: slices.Contains(grants, "network")}
				if slices.Contains(grants, "home") {
					request.Write = []string{strings.TrimPrefix(env[0], "HOME=")}
				}
				profile, err := sandbox.NewProfile(request)
				require.NoError(t, err)
				c := command(t, script)
				c.Dir, c.Env, c.Sandbox, c.Chat = workspace, append(c.Env, env[0]), profile, "chat"
				return c
			})
		})
	}
}

func hasLayer(name string) bool { return slices.Contains(sandbox.Layers(), name) }

func TestSandboxedCommandIsConfinedAndTheNextPlainOneIsNot(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		launcher := NewLauncher()
		defer launcher.Close()
		outside := strings.TrimPrefix(sandboxed("").Env[2], "HOME=") + "/file"
		script := "touch " + outside + " 2>/dev/null; echo $? $$ $(ls /dev/fd)"

		inside := begin(t, launcher.Start, sandboxed(script))
		assert.Equal(t, fmt.Sprint("1 ", inside.PID(), " 0 1 2 3"), inside.finish(), "3 is the listing's own")
		if hasLayer("seccomp") {
			assert.Equal(t, outside, inside.SandboxReport().Blocked[0].Target)
		}

		begin(t, launcher.Start, command(t, script)).finish()
		assert.FileExists(t, outside)
	})
}

func TestSandboxedCommandCannotKillOrFoolItsSupervisor(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		s := begin(t, Start, sandboxed(`exec 2>/dev/null
			kill -STOP $PPID || echo stop; kill -KILL $PPID || echo kill
			head -c1 /proc/$PPID/environ || echo memory; readlink /proc/$PPID/fd/3 || echo link; exit 7`))

		assert.Equal(t, "stop\nkill\nmemory\nlink", s.finish())
		assert.Equal(t, 7, s.Exit().Code)
		assert.False(t, s.Lost())
	})
}

func TestStopEndsASandboxedDaemonThatIgnoresSignals(t *testing.T) {
	program(t, "setsid")
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		s := begin(t, Start, sandboxed(`trap '' TERM HUP; setsid sleep 600 & echo $!`))
		daemon := number(t, s.finish())

		assert.Empty(t, s.Stop())
		assert.False(t, exists(daemon))
	})
}

func TestSandboxedPromptIsSeenAndAnswered(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		s := begin(t, Start, sandboxed(`read -s name </dev/tty; echo "hello $name" >/dev/tty`))

		eventually(t, func() bool { seen := s.Observe(); return seen.Reading && seen.Hidden })
		require.NoError(t, s.Type("you\n", false))

		assert.Equal(t, "hello you", s.finish())
	})
}

func TestSandboxedTimeoutHasTheTerminal(t *testing.T) {
	program(t, "timeout")
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		assert.Equal(t, "0", begin(t, Start, sandboxed(`timeout 600 stty -echo; echo $?`)).finish())
	})
}

func TestSandboxedServersPortIsSeen(t *testing.T) {
	editortest.Slow(t)
	program(t, "perl")
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		s := begin(t, Start, sandboxed(`perl -MIO::Socket::INET -E '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); say $s->sockport; sleep 600'`))
		eventually(t, func() bool { return strings.HasSuffix(s.raw(), "\n") })

		eventually(t, func() bool { s.Observe(); return len(s.Ports()) > 0 })

		assert.Equal(t, []int{number(t, s.text())}, s.Ports())
	})
}

func TestSandboxedLeftoverCanStillWrite(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		c := sandboxed(`mkfifo go; (read <go; echo x >late && echo written) &`)
		c.Pipes = true
		s := begin(t, Start, c)
		s.finish()

		require.NoError(t, os.WriteFile(c.Dir+"/go", []byte("\n"), 0))

		s.awaitText("written")
	})
}

func TestMissingShellIsAnErrorInTheSandbox(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		c := sandboxed("true")
		c.Shell = "/no/such/shell"

		_, err := Start(c, nil)

		assert.EqualError(t, err, "cannot run the shell /no/such/shell: no such file or directory")
	})
}

func TestSandboxedCommandCarriesItsChangesAndNothingOfTheSandboxs(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		c := sandboxed(`mkdir sub; cd sub; export A=1`)
		c.Carry, c.Env = true, append(c.Env, "TMPDIR=/mine")
		s := begin(t, Start, c)
		s.finish()

		dir, env, _ := s.carried()

		assert.Zero(t, s.Exit().Code)
		assert.Equal(t, c.Dir+"/sub", dir)
		assert.Equal(t, []string{"A=1"}, env)
	})
}
