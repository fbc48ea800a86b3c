package main

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/procfs"
	"github.com/chipd/chipd/internal/sandbox"
)

// newSandboxedPlace also returns its home folder, which has no rules.
func newSandboxedPlace(t *testing.T) (p *hostPlace, home string) {
	if layers := sandbox.Layers(); !slices.Contains(layers, "seccomp") {
		t.Skipf("this machine's sandbox has only %v", layers)
	}
	p, home = newHostPlace(t), t.TempDir()
	p.env = []string{"XDG_CONFIG_HOME=", "HOME=" + home}
	return p, home
}

func TestEachClientOfAHostHasItsOwnSandboxSettings(t *testing.T) {
	p, home := newSandboxedPlace(t)
	require.NoError(t, os.Mkdir(home+"/temp", 0o700))
	touch := func(env ...string) string {
		client := p.at(".")
		client.env = append(slices.Clone(p.env), env...)
		return client.agent("--guard").call("execute", P{"command": "touch ~/temp/file", "timeout": "55s"}).Content[0].Text
	}
	p.join("CHIPD_SANDBOX_OFF=all", "TMPDIR="+home+"/temp") // starts the host

	assert.Contains(t, touch(), "The sandbox blocked: write")
	assert.Equal(t, "exit 0", touch("TMPDIR="+home+"/temp"))
	assert.Len(t, p.hostPIDs(), 1)
}

func TestDaemonAndKeeperEndWithTheirChatWorkspaceOrHost(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("setsid is missing")
	}
	for name, end := range map[string]func(*hostPlace, *editortest.Process){
		"chat":      func(_ *hostPlace, editor *editortest.Process) { editor.Do("chat/close", P{"chatId": editor.Chat}) },
		"workspace": func(_ *hostPlace, editor *editortest.Process) { editor.CloseInput() },
		"host": func(p *hostPlace, _ *editortest.Process) {
			assert.NoError(p.t, syscall.Kill(p.hostPID(), syscall.SIGKILL))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := newSandboxedPlace(t)
			elsewhere := editortest.Spawn(t, p.at(t.TempDir()).chipd("serve", "--shared")) // keeps the host
			elsewhere.Initialize()
			editor := editortest.Spawn(t, p.command("serve", "--shared", "--linger", "0s"))
			editor.Initialize(P{"initializationOptions": P{"guard": true}})
			script := `mkfifo up; setsid sh -c 'echo pid=$$ >up; exec sleep 600' </dev/null >/dev/null 2>&1 & cat up`
			result := editortest.Result[struct{ Text string }](editor.Send("tools/call", P{
				"chatId": editor.Chat, "name": "execute", "arguments": P{"command": script, "timeout": "55s"},
			}))
			left := append(editortest.PIDs(t, result.Text), keeperOf(t, p.hostPID()))

			end(p, editor)

			editortest.AwaitGone(t, left...)
		})
	}
}

func keeperOf(t *testing.T, host int) int {
	processes, err := os.ReadDir("/proc")
	require.NoError(t, err)
	for _, process := range processes {
		pid, _ := strconv.Atoi(process.Name()) // 0 has no stat
		args, _ := os.ReadFile("/proc/" + process.Name() + "/cmdline")
		if stat, found := procfs.ReadStat(pid); found && stat.Parent == host && string(args) == "chipd-sandbox\x00" {
			return pid
		}
	}
	require.FailNow(t, "the host has no keeper")
	return 0
}
