//go:build unix

package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// shell returns bash in the workspace, with the place's home, and no way to find a repository above that.
func (p place) shell(command string) *exec.Cmd {
	bash := exec.Command("bash", "-c", command)
	bash.Dir = p.Workspace
	bash.Env = []string{
		"HOME=" + p.Home, "PATH=" + os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + p.Home, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	return bash
}

func (p place) run(command string) {
	p.t.Helper()
	output, err := p.shell("set -e\n" + command).CombinedOutput()
	require.NoError(p.t, err, "%s\n%s", command, output)
}

// newRepository is a place with a sandbox whose workspace is a repository, on the branch main.
func newRepository(t *testing.T, setUp string) place {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	p := newPlace(t, true, "")
	p.run("rm out dangling loop; git init -q --template= -b main; git add .; git commit -qm first\n" + setUp)
	return p
}

// limits stand for a sandbox in which only the workspace is writable, but for its settings.
type limits struct{ workspace string }

func (l limits) Settings() (settings []string) {
	for _, name := range []string{".vscode", ".mcp.json", ".git/config", ".git/hooks"} {
		settings = append(settings, filepath.Join(l.workspace, name))
	}
	return settings
}

func (l limits) Refuses(path string) bool {
	within := func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
	return slices.ContainsFunc(l.Settings(), within) || !within(l.workspace)
}

// foresee is check with Git's needs.
func (p place) foresee(command string, carried ...string) Verdict {
	h := p.open(Request{Command: command, Dir: p.Workspace, Shell: "/bin/bash", Carried: carried})
	h.limits = limits{p.Workspace}
	return h.verdict()
}
