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
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

// imitateHost takes the place of a host that has been killed, and answers each greeting with the welcome.
func (p *hostPlace) imitateHost(welcome P) {
	editor := p.join()
	require.NoError(p.t, syscall.Kill(p.hostPID(), syscall.SIGKILL))
	editor.Wait()
	socket := p.sockets()[0]
	require.NoError(p.t, os.Remove(socket))
	listener, err := net.Listen("unix", socket)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = bufio.NewReader(conn).ReadBytes('\n')
			_ = json.NewEncoder(conn).Encode(welcome) // the client tells if it failed
			conn.Close()
		}
	}()
}

func TestIdleHostOfAnotherVersionMakesWay(t *testing.T) {
	p := newHostPlace(t)
	old := p.join(beVersion + "=v1")
	id, host := old.Finish("true").TaskID, p.hostPID()
	leaveHost(old)

	upgraded := p.proxy(beVersion + "=v2")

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

func TestHostTakesAnotherVersionAndRefusesAnotherProtocol(t *testing.T) {
	p := newHostPlace(t)
	p.join()
	for hello, refused := range map[string]bool{`{"version":"v9","protocol":1}`: false, `{"version":"v9","protocol":9}`: true} {
		conn, err := net.Dial("unix", p.glob(p.socketDir, "*.sock")[0])
		require.NoError(t, err)
		defer conn.Close()
		fmt.Fprintln(conn, hello)

		var welcome struct{ Refused bool }
		require.NoError(t, json.NewDecoder(conn).Decode(&welcome))
		assert.Equal(t, refused, welcome.Refused, hello)
	}
}

func TestHostOfAnotherProtocolIsRefusedWithWhatToRestart(t *testing.T) {
	p := newHostPlace(t)
	p.imitateHost(P{"version": "v9", "refused": true})

	message := hostRefusal(t, p.proxy(beVersion+"=v2"))

	assert.Contains(t, message, `is chipd v9, which speaks another protocol, and this is chipd v2; restart your editors and agents after "chipd stop --all"`)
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
	p.commandLine("stop", "--all")

	assert.Contains(t, agent.call("execute", P{"command": "echo $((6 * 7))00"}).Content[0].Text, "4200")
}
