//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
	"github.com/chipd/chipd/internal/editortest"
)

// imitateHost answers each greeting at the workspace's socket as welcome says,
// and has a lone server speak to those that it does not refuse.
func (p *hostPlace) imitateHost(welcome func(version string) P) {
	key := host.Host{StateDir: p.stateDir, Workspace: p.workspace}.Key()
	listener, err := net.Listen("unix", filepath.Join(p.socketDir, key+".sock"))
	require.NoError(p.t, err)
	p.t.Cleanup(func() { listener.Close() })
	answer := func(conn net.Conn) {
		defer conn.Close()
		in := bufio.NewReader(conn)
		line, _ := in.ReadBytes('\n')
		var hello struct{ Version string }
		if json.Unmarshal(line, &hello) != nil {
			return
		}
		reply := welcome(hello.Version)
		if json.NewEncoder(conn).Encode(reply) != nil || reply["refused"] == true {
			return
		}
		server := p.chipd("serve")
		server.Stdin, server.Stdout = in, conn
		_ = server.Run() // the client tells if it failed
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go answer(conn)
		}
	}()
}

// asTheFirstRelease is the welcome of that release's host while it is in use.
func asTheFirstRelease(version string) P { return P{"version": "v0.1", "refused": version != "v0.1"} }

func TestIdleHostOfAnotherVersionMakesWay(t *testing.T) {
	p := newHostPlace(t)
	old := p.join(beVersion + "=v1")
	id, host := old.Finish("true").TaskID, p.hostPID()
	leaveHost(old)

	upgraded := p.forwarder(beVersion + "=v2")

	assert.Contains(t, string(upgraded.Send("initialize", P{}).Reply().Result), `"version":"v2"`)
	assert.Equal(t, []string{id}, upgraded.Prepare().TaskIDs)
	editortest.AwaitGone(t, host)
}

func TestVersionsShareAHostThatIsInUse(t *testing.T) {
	p := newHostPlace(t)
	old := p.join(beVersion + "=v1")
	task := old.StartInBackground("sleep 300")
	leaveHost(old)

	assert.Equal(t, "cancelled", p.join(beVersion+"=v2").Cancel(task.ID).Status)
	assert.Len(t, p.hostPIDs(), 1)
}

func TestHostTakesTheFirstReleaseAndRefusesAnotherProtocol(t *testing.T) {
	p := newHostPlace(t)
	p.join()
	for hello, refused := range map[string]bool{`{"version":"v0.1"}`: false, `{"version":"v9","protocol":9}`: true} {
		conn, err := net.Dial("unix", p.glob(p.socketDir, "*.sock")[0])
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprintln(conn, hello)

		var welcome struct{ Refused bool }
		require.NoError(t, json.NewDecoder(conn).Decode(&welcome))
		assert.Equal(t, refused, welcome.Refused, hello)
	}
}

func TestHostOfTheFirstReleaseIsShared(t *testing.T) {
	p := newHostPlace(t)
	p.imitateHost(asTheFirstRelease)

	editor := p.join()

	assert.Equal(t, "shared", editor.Run("echo shared").Output)
	editortest.AwaitNotification(editor.Editor, "window/showMessage", func(shown struct{ Message string }) bool {
		return strings.Contains(shown.Message, "is chipd v0.1, which lacks leases")
	})
	_, said, status := p.commandLine("mcp")
	assert.Contains(t, said, "lacks leases")
	assert.Zero(t, status)
	_, said, status = p.commandLine("start", "true")
	assert.Contains(t, said, `after "chipd stop"`)
	assert.Equal(t, statusError, status)
	assert.Empty(t, p.hostLog())
}

func TestHostOfAnotherProtocolIsRefusedWithWhatToRestart(t *testing.T) {
	p := newHostPlace(t)
	p.imitateHost(func(string) P { return P{"version": "v9", "protocol": 9, "refused": true} })

	message := hostRefusal(t, p.forwarder(beVersion+"=v2"))

	assert.Contains(t, message, `is chipd v9, which speaks another protocol, and this is chipd v2; restart the editors and agents there after "chipd stop"`)
}

func TestMCPStartsAHostAfterItsBinaryWasReplaced(t *testing.T) {
	editortest.NeedsLinux(t, "a file that was removed can be run")
	p := newHostPlace(t)
	installed := *p.place
	installed.program = filepath.Join(t.TempDir(), "chipd")
	require.NoError(t, exec.Command("cp", p.program, installed.program).Run())
	agent := installed.agent()
	agent.call("process_list", nil)

	require.NoError(t, os.Remove(installed.program))
	require.NoError(t, os.WriteFile(installed.program, []byte("#!/bin/sh\nexit 1\n"), 0o700))
	p.commandLine("stop")

	assert.Contains(t, agent.call("execute", P{"command": "echo $((6 * 7))00"}).Content[0].Text, "4200")
}
