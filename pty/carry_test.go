//go:build unix

package pty

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func inEachShell(t *testing.T, test func(t *testing.T, carrying func(script string) Command)) {
	for _, shell := range []string{"bash", "dash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			path, dir := program(t, shell), t.TempDir()
			require.NoError(t, os.Mkdir(filepath.Join(dir, "sub"), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(dir, "traps.sh"), []byte("trap 'echo sourced $?' EXIT\n"), 0o600))
			test(t, func(script string) Command {
				c := command(t, script)
				c.Shell, c.Dir, c.Carry = path, dir, true
				return c
			})
		})
	}
}

// carried lists the changes as "NAME=value" for what is exported, "-NAME" for what is unset, and else as "+NAME".
func (s *session) carried() (dir string, changed []string, ok bool) {
	changes, ok := s.Carried()
	for binding, value := range changes.Bindings {
		switch {
		case value == nil:
			changed = append(changed, "-"+binding.Name)
		case binding.Shell == "":
			changed = append(changed, binding.Name+"="+*value)
		default:
			changed = append(changed, "+"+binding.Name)
		}
	}
	return changes.Dir, changed, ok
}

func TestCarryingChangesNeitherOutputNorExitCode(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, rest := range []string{
			`echo $0 $# $?; false`,
			"\n\nno-such-program",
			`set -eux; echo traced; false; echo never`,
			`set -e; false && true`,
			`set -Ca; exec >/dev/null 2>&1; exit 3`,
			`trap 'echo own $?' EXIT; exit 3`,
			`set -e; trap -- "echo own \$?" INT 0; false`,
			`trap 'echo never' EXIT; trap - EXIT; exit 5`,
			`trap '' EXIT; exit 6`,
			`(trap 'echo inner' EXIT; cd /); exit 7`,
			`. ../traps.sh; false`,
			"cat <<EOF\nhere\nEOF",
			`echo a # comment`,
			`timeout 600 false`,
			`ls /dev/fd/; sh -c 'set | grep -c __chip[d]_r'`,
			`PATH=/nowhere; IFS=x; unset PWD`,
		} {
			c := carrying("cd sub; export A=1; " + rest)
			with := begin(t, Start, c)
			c.Carry = false
			without := begin(t, Start, c)

			assert.Equal(t, without.finish(), with.finish(), rest)
			assert.Equal(t, without.Exit().Code, with.Exit().Code, rest)
			dir, env, ok := with.carried()
			assert.True(t, ok, rest)
			assert.Equal(t, filepath.Join(c.Dir, "sub"), dir, rest)
			assert.Contains(t, env, "A=1", rest)
		}
	})
}

func TestCarriedValuesAreExact(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	var everyByte []byte
	for c := range 255 {
		everyByte = append(everyByte, byte(c+1))
	}
	values := []string{"", string(everyByte), "$'é' \"$x\" `y` \\", "a\ndeclare -x FORGED=\"1\"\n", strings.Repeat("long ", 20_000)}
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, value := range values {
			c := carrying(`export COPY="$GIVEN"; unset GIVEN; LOCAL=1; mkdir -p "new` + "\n" + `"; cd new?`)
			c.Env, c.Pipes = append(c.Env, "GIVEN="+value, "odd.name=kept", "LANG=C.UTF-8"), value == ""
			s := begin(t, Start, c)
			s.finish()

			dir, env, _ := s.carried()

			assert.Equal(t, filepath.Join(c.Dir, "new\n"), dir)
			assert.ElementsMatch(t, []string{"COPY=" + value, "-GIVEN"}, env)
		}
	})
}

func TestScriptsThatDoNotParseAreCarriedAsFarAsTheyRan(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, script := range []string{"cd sub\ncat <<EOF\nopen", `cd sub; echo \`, "cd sub; pgrep -f nothing-of-this-name", "cd sub #" + strings.Repeat("x", 200_000)} {
			s := begin(t, Start, carrying(script))

			assert.NotContains(t, s.finish(), "chipd")
			dir, _, _ := s.carried()
			assert.Equal(t, "sub", filepath.Base(dir), "%.40s", script)
		}
	})
}

func TestCarryingChangesNoSyntaxError(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, script := range []string{"cd sub; echo )", `cd sub; echo "open`, "cd sub; if true; then\necho a", "cd sub; echo ran\necho )", "cd sub\necho 'open"} {
			c := carrying(script)
			with := begin(t, Start, c)
			c.Carry = false
			without := begin(t, Start, c)

			assert.Equal(t, without.finish(), with.finish(), script)
			assert.Equal(t, without.Exit().Code, with.Exit().Code, script)
		}
	})
}

func TestVenvCanBeLeftInAShellThatCannotListItsFunctions(t *testing.T) {
	t.Parallel()
	c := command(t, "deactivate")
	c.Shell, c.Carry = program(t, "dash"), true
	c.Env = []string{"VIRTUAL_ENV=/my [v]env", "VIRTUAL_ENV_PROMPT=env", "PATH=/my [v]env/bin:/later:/my [v]env/bin:/usr/bin"}
	s := begin(t, Start, c)

	assert.Empty(t, s.finish())
	_, changed, _ := s.carried()
	assert.ElementsMatch(t, []string{"PATH=/later:/usr/bin", "-VIRTUAL_ENV", "-VIRTUAL_ENV_PROMPT"}, changed)
}

func TestWhatAShellSetsUpAtEachStartIsNoChange(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		c := carrying(". /dev/null; export A=1")
		startup := filepath.Join(c.Dir, ".zshenv")
		require.NoError(t, os.WriteFile(startup, []byte("export PATH=/mine:$PATH; OWN=1; own() { echo $OWN; }\n"), 0o600))
		c.Env = append(c.Env, "ZDOTDIR="+c.Dir, "BASH_ENV="+startup, "BASH_FUNC_given%%=() { :; }")
		s := begin(t, Start, c)
		s.finish()

		_, changed, _ := s.carried()
		assert.Equal(t, []string{"A=1"}, changed)
	})
}

func TestSecretIsLearnedBeforeItIsPrintedAndTheScriptRunsAsEver(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, script := range []string{
			`. ./env; echo $TOKEN`,
			`set -aeu; . ./env && echo $TOKEN $?; false; echo never`,
			`set -x; . ./env || exit 1; set +x; echo $TOKEN`,
			"if [ -f env ]; then . ./env; else :; fi\ncat <<EOF\n$TOKEN $LINENO\nEOF",
			`if ! . ./env; then :; elif true; then echo $TOKEN; fi`,
			`(. ./env; echo $TOKEN; exit 3) | cat; echo $?`,
			`for f in env; do . ./$f; echo $TOKEN; done`,
			`case a in a) eval "$(cat env)";; esac; echo $TOKEN`,
			`TOKEN=$(cat value; exit 4); echo $? $TOKEN`,
			`export $(sed 's/=.*/=/' env)"$(cat value)" && echo $TOKEN`,
			`read -r TOKEN <value; echo $TOKEN`,
			`load() { . ./env; }; load; echo $TOKEN; exec false`,
			`TOKEN="it's-secret" sh -c 'echo $TOKEN'`,
		} {
			for _, carry := range []bool{false, true} {
				c := carrying(script)
				require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "env"), []byte(`TOKEN=$(cat value)`), 0o600))
				require.NoError(t, os.WriteFile(filepath.Join(c.Dir, "value"), []byte("it's-secret\n"), 0o600))
				c.Carry = false
				without := begin(t, Start, c)
				var learned atomic.Bool
				c.Carry, c.IsSecret = carry, func(name string) bool { return name == "TOKEN" }
				c.Learn = func(variables []string) {
					learned.CompareAndSwap(false, slices.Contains(variables, "TOKEN=it's-secret"))
				}
				with := begin(t, func(c Command, sink Sink) (*Terminal, error) {
					return Start(c, func(output []byte) []byte {
						traced := strings.HasPrefix(script, "set -x")
						assert.True(t, traced || learned.Load() || !strings.Contains(string(output), "secret"), script)
						return sink(output)
					})
				}, c)

				assert.Equal(t, without.finish(), with.finish(), script)
				assert.Equal(t, without.Exit().Code, with.Exit().Code, script)
				assert.True(t, learned.Load(), script)
			}
		}
	})
}

func TestShellThatWasKilledOrReplacedCarriesNothing(t *testing.T) {
	t.Parallel()
	inEachShell(t, func(t *testing.T, carrying func(string) Command) {
		for _, script := range []string{"cd sub; kill $$", "cd sub; exec true"} {
			s := begin(t, Start, carrying(script))
			s.finish()

			_, ok := s.Carried()
			assert.False(t, ok, script)
		}
	})
}

func TestProgramStillReplacesAShellThatItCannotChange(t *testing.T) {
	t.Parallel()
	c := command(t, `A=1 sh -c 'kill -KILL $$'`)
	c.Carry = true
	s := begin(t, Start, c)

	assert.Empty(t, s.finish())
	assert.Equal(t, "SIGKILL", s.Exit().Signal)
}

func TestLinkedDirectoryIsCarriedAsItWasSpelled(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"true", "export A=1"} {
		c := command(t, script)
		link := filepath.Join(t.TempDir(), "link")
		require.NoError(t, os.Symlink(c.Dir, link))
		c.Dir, c.Carry = link, true
		s := begin(t, Start, c)
		s.finish()

		dir, env, _ := s.carried()
		assert.Equal(t, link, dir)
		assert.Subset(t, []string{"A=1"}, env)
	}
}
