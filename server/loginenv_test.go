//go:build unix

package server_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithoutALocaleFileNamesAreShownAsTheyAre(t *testing.T) {
	t.Parallel()
	s := newSite(t, false)
	s.env = slices.DeleteFunc(s.env, func(entry string) bool { return entry == "LANG=C.UTF-8" })
	s.write("Grüße.txt", "")

	assert.Equal(t, "Grüße.txt", s.editor().Run("ls").Output)
}

func TestLoginEnvIsWhatATerminalInTheWorkspaceHasAtItsFirstPrompt(t *testing.T) {
	for name, c := range map[string]struct {
		programs []string // the first is the login shell
		files    map[string]string
	}{
		"a prompt hook in bash": {[]string{"bash"}, map[string]string{
			"home/.bashrc": `hook() { [ -e .here ] && export FOLDER=found; }; PROMPT_COMMAND="hook;$PROMPT_COMMAND"`,
		}},
		"direnv in bash": {[]string{"bash", "direnv"}, map[string]string{"home/.bashrc": `eval "$(direnv hook bash)"`}},
		"direnv in zsh":  {[]string{"zsh", "direnv"}, map[string]string{"home/.zshrc": `eval "$(direnv hook zsh)"`}},
		"bash makes way for fish": {[]string{"bash", "fish", "direnv"}, map[string]string{
			"home/.bashrc":                  "exec fish",
			"home/.config/fish/config.fish": "status is-interactive; and direnv hook fish | source",
		}},
		"bash makes way for sh": {[]string{"bash"}, map[string]string{"home/.bashrc": "export FOLDER=found; exec sh"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range c.programs {
				needsProgram(t, program)
			}
			shell, err := exec.LookPath(c.programs[0])
			require.NoError(t, err)
			s := newSite(t, false)
			s.env = append(s.env, "SHELL="+shell, "HOME="+s.path("home"))
			s.write("home/.bash_profile", "PATH='"+os.Getenv("PATH")+"'") // the system's profile may have replaced it
			s.write("home/.config/direnv/direnv.toml", "[whitelist]\nprefix = ['"+s.workspace+"']\n")
			s.write("home/.local/share/fish/generated_completions/none", "") // or fish leaves a process that makes them
			s.write(".envrc", "export FOLDER=found\n")
			s.write(".here", "")
			for path, text := range c.files {
				s.write(path, text+"\n")
			}

			assert.Equal(t, "found", s.editor(P{"loginEnv": true}).Run("echo $FOLDER").Output)
		})
	}
}
