package host

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
)

// hostVariables are all that a host gets of its first client's environment,
// besides chipd's own. Any other client's task could read the rest with "ps".
var hostVariables = []string{
	"HOME", "PATH", "USERPROFILE", "SYSTEMROOT", "PATHEXT", "TEMP", "TMP",
	"GOCOVERDIR", "GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK",
}

func isPrivate(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	if strings.HasPrefix(name, "CHIPD_") {
		return name == "CHIPD_TASK_ID" || name == "CHIPD_SANDBOX_OFF"
	}
	return !slices.Contains(hostVariables, strings.ToUpper(name))
}

// command returns the command line of the host, with further flags.
func (h Host) command(flags ...string) (*exec.Cmd, error) {
	cmd, err := system.Self(append([]string{"host", "--state-dir", h.StateDir, "--key", h.Key}, flags...)...)
	if err != nil {
		return nil, err
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), isPrivate)
	system.Detach(cmd)
	return cmd, nil
}
