package procfs

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStatOfAProcessWhoseNameLooksLikeFields(t *testing.T) {
	shell := filepath.Join(t.TempDir(), "a) Z 1 (b")
	require.NoError(t, os.Symlink("/bin/sh", shell))
	cmd := &exec.Cmd{Path: shell, Args: []string{"sh", "-c", "echo; read line"}}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	require.NoError(t, cmd.Start())
	_, _ = out.Read(make([]byte, 1))

	stat, found := ReadStat(cmd.Process.Pid)
	in.Close()
	_ = cmd.Wait()

	require.True(t, found)
	assert.Equal(t, "a) Z 1 (b", stat.Name)
	assert.Equal(t, os.Getpid(), stat.Parent)
	assert.False(t, stat.Ended())
	_, found = ReadStat(cmd.Process.Pid)
	assert.False(t, found)
}
