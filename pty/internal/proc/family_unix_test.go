//go:build unix

package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFamilyHasDescendantsAndTheSessionParentsFirst(t *testing.T) {
	machine := table{}
	for _, p := range []Process{
		{PID: 10, Parent: 1, Session: 10},  // the leader
		{PID: 31, Parent: 30, Session: 10}, // an orphan's child
		{PID: 30, Parent: 1, Session: 10},  // an orphan that no subreaper took in
		{PID: 5, Parent: 20, Session: 5},   // a daemon, with an id that has wrapped around
		{PID: 20, Parent: 10, Session: 10},
		{PID: 40, Parent: 1, Session: 40}, // a stranger
	} {
		machine[p.Parent] = append(machine[p.Parent], p)
	}

	var pids []int
	for _, p := range machine.family(10) {
		pids = append(pids, p.PID)
	}

	assert.Equal(t, []int{20, 5, 30, 31}, pids)
	assert.Len(t, machine.family(10, Process{PID: 40}), 5, "one that is known stays known")
	assert.Len(t, machine.family(10, Process{PID: 40, Born: 1}), 4, "its id is not enough")
}

func TestProcessCannotHideBehindItsName(t *testing.T) {
	shell := filepath.Join(t.TempDir(), "a) Z 1 1 (b")
	require.NoError(t, os.Symlink("/bin/sh", shell))
	cmd := exec.Command(shell, "-c", "echo; read x")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	defer cmd.Wait() //nolint:errcheck // read fails at the end of its input
	defer stdin.Close()
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)

	family := Family(os.Getpid())

	require.Len(t, family, 1)
	assert.Equal(t, []int{cmd.Process.Pid, os.Getpid()}, []int{family[0].PID, family[0].Parent})
}

func TestStragglersAreKnownWhoeverHasTakenThemIn(t *testing.T) {
	asked := Process{PID: 20, Parent: 10}
	cleanUp := Process{PID: 21, Parent: 20}
	adopted, launchds := Process{PID: 30, Parent: 10}, Process{PID: 31, Parent: 1}

	stragglers := ending{leader: 10, asked: []Process{asked}}.stragglers([]Process{asked, cleanUp, adopted, launchds})

	assert.Equal(t, []Process{adopted, launchds}, stragglers)
}
