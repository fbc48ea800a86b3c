package pty

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/pty/internal/proc"
)

// runToEnd runs a command and closes its terminal, as a task does, and returns its output.
func runToEnd(t *testing.T, l *Launcher, c Command) string {
	t.Helper()
	s := &session{t: t}
	terminal, err := l.Start(c, s.sink)
	require.NoError(t, err)
	s.Terminal = terminal
	defer s.Close()
	return s.finish()
}

// startDaemon returns once the daemon has left its terminal. It keeps the file "held" open.
func startDaemon(t *testing.T, l *Launcher, sandboxed func(string, ...string) Command, grants ...string) int {
	program(t, "setsid")
	script := `rm -f up; mkfifo up; setsid sh -c 'echo $$ >up; exec sleep 600' 3>held </dev/null &>/dev/null & cat up`
	return number(t, runToEnd(t, l, sandboxed(script, grants...)))
}

func keepers(l *Launcher) (rooms []*room) {
	l.sandboxes.mu.Lock()
	defer l.sandboxes.mu.Unlock()
	return slices.Clone(l.sandboxes.rooms)
}

func TestChatSeesAndSignalsItsDaemon(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "daemons are kept")
		l := newLauncher(t, quickLimit)
		daemon := startDaemon(t, l, sandboxed)
		eventually(t, func() bool { return slices.Equal(l.Daemons("chat"), []Daemon{{daemon, "sleep"}}) })
		assert.Empty(t, l.Daemons("other"))

		seen := runToEnd(t, l, sandboxed(fmt.Sprintf("basename $(readlink /proc/%d/fd/3); kill -0 %[1]d && kill %[1]d; echo $?", daemon)))

		assert.Equal(t, "held\n0", seen)
		eventually(t, func() bool { return !exists(daemon) && len(l.Daemons("chat")) == 0 })
	})
}

func TestChatSignalsWhatItStartedWithAnotherGrantButCannotUseThat(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "daemons are kept")
		if !hasLayer("seccomp") || !hasLayer("landlock") && os.Geteuid() == 0 {
			t.Skip("that needs the layer seccomp, and for root landlock")
		}
		l := newLauncher(t, quickLimit)
		for _, grant := range []string{"home", "network"} {
			daemon := startDaemon(t, l, sandboxed, grant)

			script := fmt.Sprintf(`exec 2>/dev/null; touch ~/file || touch /proc/%d/root$HOME/file || echo write
				prlimit --pid %[1]d --core=0 || echo control; kill %[1]d && echo killed`, daemon)

			assert.Equal(t, "write\ncontrol\nkilled", runToEnd(t, l, sandboxed(script)))
			eventually(t, func() bool { return !exists(daemon) })
		}
	})
}

func TestNetworkReachesNoLaterCommandOfTheSameSupervisor(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "supervisors are used again")
		server, err := net.ListenPacket("udp", "127.0.0.1:0")
		require.NoError(t, err)
		defer server.Close()
		l := newLauncher(t, time.Hour)
		send := func(grants ...string) (supervisor, outcome string) {
			script := fmt.Sprintf("echo $PPID; (echo >/dev/udp/127.0.0.1/%d) 2>/dev/null && echo sent || echo refused", server.LocalAddr().(*net.UDPAddr).Port)
			supervisor, outcome, _ = strings.Cut(runToEnd(t, l, sandboxed(script, grants...)), "\n")
			return supervisor, outcome
		}

		first, granted := send("network")
		second, later := send()

		assert.Equal(t, []string{"sent", "refused"}, []string{granted, later})
		assert.Equal(t, hasLayer("seccomp"), first == second, "without a broker, the network takes another room")
	})
}

func TestOtherChatCannotSeeOrSignalADaemon(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "daemons are kept")
		if !hasLayer("seccomp") {
			t.Skip("on older kernels that needs the layer seccomp")
		}
		l := newLauncher(t, quickLimit)
		daemon := startDaemon(t, l, sandboxed)
		c := sandboxed(fmt.Sprintf("exec 2>/dev/null; kill %d || echo process; kill -- -%[1]d || echo group", daemon))
		c.Chat = "other"

		assert.Equal(t, "process\ngroup", runToEnd(t, l, c))
		assert.True(t, exists(daemon))
	})
}

func TestStopEndsOneCommandOfAChatAndNoOther(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "daemons are kept")
		l := newLauncher(t, quickLimit)
		daemon := startDaemon(t, l, sandboxed)
		first, second := begin(t, l.Start, sandboxed("sleep 600")), begin(t, l.Start, sandboxed("sleep 600"))

		assert.Empty(t, first.Stop())

		assert.False(t, exists(first.PID()))
		assert.True(t, exists(second.PID()))
		assert.True(t, exists(daemon))
	})
}

func TestClosingAChatFreesAllThatItKept(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		editortest.NeedsLinux(t, "daemons are kept")
		before := proc.Descendants(os.Getpid())
		l := newLauncher(t, quickLimit)
		daemon := startDaemon(t, l, sandboxed)
		runToEnd(t, l, sandboxed("true", "home"))

		l.CloseChat("chat")()

		assert.False(t, exists(daemon))
		assert.Empty(t, l.sandboxes.chats)
		assert.Len(t, proc.Descendants(os.Getpid()), len(before))
	})
}

func TestRoomIsBuiltAgainOnlyWhenItNoLongerFits(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		if !hasLayer("mounts") {
			t.Skip("that needs the layer mounts")
		}
		l := newLauncher(t, quickLimit)
		settings := sandboxed("").Dir + "/.mcp.json"
		replace := func() {
			require.NoError(t, os.WriteFile(settings+".new", nil, 0o600))
			require.NoError(t, os.Rename(settings+".new", settings))
		}
		replace()
		runToEnd(t, l, sandboxed("true"))
		runToEnd(t, l, sandboxed("touch file"))
		assert.Len(t, keepers(l), 1)

		replace() // which takes the mount away
		assert.Equal(t, "refused", runToEnd(t, l, sandboxed("(echo x >/proc/self/cwd/.mcp.json) 2>/dev/null || echo refused")))
	})
}

func TestFolderThatIsNewerThanABusyRoomCanBeRead(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		l, home := newLauncher(t, quickLimit), strings.TrimPrefix(sandboxed("").Env[2], "HOME=")
		require.NoError(t, os.Mkdir(home+"/.ssh", 0o700))
		begin(t, l.Start, sandboxed("sleep 600"))

		require.NoError(t, os.Mkdir(home+"/tool", 0o700))
		require.NoError(t, os.WriteFile(home+"/tool/run", []byte("#!/bin/sh\necho ran\n"), 0o700))

		assert.Equal(t, "ran", runToEnd(t, l, sandboxed("cp -R ~/tool . && ~/tool/run")))
	})
}

func TestRoomsAreLimitedAndOneThatDiedIsReplaced(t *testing.T) {
	editortest.Slow(t)
	inEachSandbox(t, func(t *testing.T, sandboxed func(string, ...string) Command) {
		l := newLauncher(t, 0)
		for i := range maxRooms + 2 {
			c := sandboxed("true")
			c.Chat = fmt.Sprint(i)
			runToEnd(t, l, c)
		}
		assert.Len(t, keepers(l), maxRooms)
		assert.Len(t, l.sandboxes.chats, maxRooms)

		runToEnd(t, l, sandboxed("true"))
		last := keepers(l)[maxRooms-1]
		last.Close()
		last.refilling.Lock()
		if spare := last.take(); spare != nil {
			require.NoError(t, syscall.Kill(spare.PID, syscall.SIGKILL))
			spare.Dismiss()
		}
		last.refilling.Unlock()

		assert.Equal(t, "again", runToEnd(t, l, sandboxed("echo again")))
	})
}
