package system

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain can play an agent's MCP server, or the shell with its hook.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "as server":
		fmt.Print(Ancestor(1))
	case "as shell":
		hook := exec.Command(os.Args[0], "as hook")
		hook.Stdout = os.Stdout
		_ = hook.Run() // then nothing is printed
	case "as hook":
		fmt.Print(Ancestor(2))
	default:
		m.Run()
	}
}

func TestServerAndHookNameTheSameAgent(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	fromServer, err := exec.Command(self, "as server").Output()
	require.NoError(t, err)
	fromHook, err := exec.Command(self, "as shell").Output()
	require.NoError(t, err)

	assert.Regexp(t, fmt.Sprintf(`^%d-\d+$`, os.Getpid()), string(fromServer))
	assert.Equal(t, string(fromServer), string(fromHook))
}

func TestArgumentsAreThoseOfTheProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Wine, in which this would run, does not tell them")
	}
	assert.Equal(t, os.Args, Arguments(os.Getpid())[:len(os.Args)])
}
