//go:build unix

package pty

import (
	"crypto/rand"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/procfs"
)

func TestPipesGiveTheBytesAsWrittenAndNoInput(t *testing.T) {
	t.Parallel()
	c := command(t, `test -t 0 || test -t 1 || cat; printf 'out \r\n'; printf 'err\n' >&2; echo "${GPG_TTY-none}"; exit 4`)
	c.Pipes, c.Env = true, append(c.Env, "GPG_TTY=/dev/elsewhere")
	s := begin(t, Start, c)
	s.finish()

	assert.Equal(t, "out \r\nerr\nnone\n", s.raw())
	assert.Equal(t, 4, s.Exit().Code)
	assert.Error(t, s.Type("x", false))
}

func TestPipesCanBeInterruptedAndLeaveProcessesToStop(t *testing.T) {
	t.Parallel()
	c := command(t, "sleep 600 & echo $!; exec cat <(sleep 600)")
	c.Pipes = true
	s := begin(t, Start, c)
	eventually(t, func() bool { return strings.HasSuffix(s.raw(), "\n") })
	seen := s.Observe()
	assert.False(t, seen.Reading || seen.Listening || seen.Keys || seen.Hidden)

	eventually(t, func() bool {
		s.Signal(syscall.SIGINT) // bash drops one that comes while it forks
		return s.Exit() != nil
	})

	child := number(t, s.finish())
	assert.Equal(t, "SIGINT", s.Exit().Signal)
	assert.Empty(t, s.Stop())
	assert.False(t, exists(child))
}

func TestBackgroundChildIsNeverLost(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	// Each link of the chain forks and exits, so no one process lasts through a look.
	s := begin(t, Start, command(t, `chain() { if [ $1 = 0 ]; then echo last; exec sleep 600; fi; chain $(($1 - 1)) & }; chain 120`))
	s.finish()

	for !strings.Contains(s.text(), "last") {
		require.True(t, s.Occupied())
	}
}

func TestProgramThatIgnoresInterruptsDoesNotPassThatOn(t *testing.T) {
	signal.Ignore(syscall.SIGINT) // as a script does for what it starts with &
	defer signal.Reset(syscall.SIGINT)
	defer signal.Notify(make(chan os.Signal, 1), syscall.SIGINT) // Reset alone does not undo Ignore

	assert.Empty(t, begin(t, Start, command(t, "kill -INT $$; echo ignored")).finish())
}

func TestCommandDoesNotFindItself(t *testing.T) {
	t.Parallel()
	program(t, "pgrep")
	for _, shell := range []string{"bash", "sh"} {
		c := command(t, "pgrep -f "+rand.Text()+"; echo $? $0 $# ${CHIPD_0-}")
		c.Shell = program(t, shell)

		assert.Equal(t, "1 "+shell+" 0", begin(t, Start, c).finish())
	}
}

func TestPinentryIsPointedAtTheCommandsOwnTerminal(t *testing.T) {
	t.Parallel()
	c := command(t, `test "$GPG_TTY" = "$(tty)" && env | grep -c GPG_TTY`)
	c.Env = append(c.Env, "GPG_TTY=/dev/elsewhere")

	assert.Equal(t, "1", begin(t, Start, c).finish())
}

func TestTerminalHoldsTwoDescriptors(t *testing.T) {
	count := func() int { return len(procfs.NumberedEntries("/dev/fd")) }
	before := count()

	begin(t, Start, command(t, "sleep 600"))

	assert.Equal(t, before+2, count())
}
