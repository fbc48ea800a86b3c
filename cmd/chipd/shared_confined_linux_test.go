package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// confined has the command run behind a program that confines it, and skips the test where that cannot.
func confined(t *testing.T, cmd *exec.Cmd, wrapper ...string) *exec.Cmd {
	probe := exec.Command(wrapper[0], append(wrapper[1:len(wrapper):len(wrapper)], "true")...)
	if printed, err := probe.CombinedOutput(); err != nil {
		t.Skipf("%s does not work here: %v %s", wrapper[0], err, printed)
	}
	cmd.Path, cmd.Args = probe.Path, append(wrapper, cmd.Args...)
	return cmd
}

func TestConfinedClientSharesNoHostWithThoseOutside(t *testing.T) {
	const marks = `readlink /proc/self/ns/mnt /proc/self/ns/net; grep NoNewPrivs /proc/self/status`
	outside, err := exec.Command("sh", "-c", marks).Output()
	require.NoError(t, err)
	for name, wrapper := range map[string][]string{
		"a mount namespace":   {"unshare", "-rm"},
		"a network namespace": {"unshare", "-rn"},
		"a sandbox":           {"setpriv", "--no-new-privs"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newHostPlace(t)
			inner := editortest.Spawn(t, confined(t, p.command("serve", "--shared"), wrapper...))
			inner.Initialize()
			if inner.Run(marks).Output == strings.TrimSpace(string(outside)) {
				t.Skip("the test is confined so itself")
			}

			outer := p.join()

			assert.Equal(t, strings.Fields(string(outside)), strings.Fields(outer.Run(marks).Output))
			assert.Len(t, p.hostPIDs(), 2)
			said, err := confined(t, p.command("list"), wrapper...).CombinedOutput()
			require.NoError(t, err, "%s", said)
			assert.Contains(t, string(said), "runs in another container, namespace or sandbox than this process")
		})
	}
}

func TestClientThatMayNotWriteTheStateFolderIsToldWhyItHasNoHost(t *testing.T) {
	p := newHostPlace(t)
	p.join()
	readOnly := `mount --bind "$CHIPD_STATE_DIR" "$CHIPD_STATE_DIR" && mount -o remount,bind,ro "$CHIPD_STATE_DIR"`
	sandboxed := func(args ...string) *exec.Cmd {
		return confined(t, afterLine(readOnly, p.command(args...)), "unshare", "-rm")
	}

	said, _ := sandboxed("start", "true").CombinedOutput()
	editor := editortest.Spawn(t, sandboxed("serve", "--shared"))
	editor.Initialize()

	assert.Regexp(t, "read-only file system.*another container, namespace or sandbox", string(said))
	assert.Contains(t, editor.Run(`touch "$CHIPD_STATE_DIR/x"`).Output, "Read-only", "its commands stay confined")
	assert.Contains(t, editor.Stderr(), "another container, namespace or sandbox")
}

// The script is the agent: in a mount namespace of its own, it has a small disk for the state folder.
func TestHookDeliversOnceAFullDiskHasRoomAgain(t *testing.T) {
	p := newHostPlace(t)
	require.NoError(t, os.Mkdir(p.stateDir, 0o700))
	script := filepath.Join(t.TempDir(), "agent")
	require.NoError(t, os.WriteFile(script, []byte(`
mount -t tmpfs -o size=256k none "$CHIPD_STATE_DIR" || exit
cat /dev/zero >"$CHIPD_STATE_DIR/ballast" 2>/dev/null
prompt='{"hook_event_name": "BeforeAgent", "session_id": "first"}'
"$1" hook <<<"$prompt"
mkfifo requests replies go
"$1" mcp <requests >replies &
exec 3>requests 4<replies
echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}' >&3
read -r <&4
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"execute","arguments":{"command":"read <go; echo $((6 * 7))00","run_in_background":true}}}' >&3
read -r <&4
rm "$CHIPD_STATE_DIR/ballast"
echo >go
until [[ -s results ]] || ((SECONDS > 30)); do "$1" hook <<<"$prompt" >results; done
cat results
exec 3>&-
wait
"$1" stop --all
`), 0o600))
	cmd := p.command()
	cmd.Args = []string{"bash", script, p.program}

	printed, err := confined(t, cmd, "unshare", "-rm").CombinedOutput()

	require.NoError(t, err, "%s", printed)
	assert.Contains(t, string(printed), "4200")
}
