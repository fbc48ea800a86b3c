//go:build unix

package pty

import (
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
)

func newLauncher(t *testing.T, quick time.Duration) *Launcher {
	l := NewLauncher()
	l.quickLimit = quick
	t.Cleanup(l.Close)
	return l
}

// reusingLauncher counts every command as quick, however busy the machine.
func reusingLauncher(t *testing.T) *Launcher {
	editortest.NeedsLinux(t, "supervisors are reused")
	return newLauncher(t, time.Hour)
}

func awaitSpare(t *testing.T, l *Launcher) (pid int) {
	eventually(t, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.spare != nil {
			pid = l.spare.PID
		}
		return pid > 1
	})
	return pid
}

func TestSpareComesWithTheFirstStartAndLeavesWithClose(t *testing.T) {
	t.Parallel()
	l := newLauncher(t, 0)
	assert.Nil(t, l.take())
	first := begin(t, l.Start, command(t, "echo $PPID")).finish()
	spare := awaitSpare(t, l)

	second := begin(t, l.Start, command(t, "echo $PPID")).finish()

	assert.Equal(t, spare, number(t, second))
	assert.NotEqual(t, first, second, "only a quick command's supervisor is reused")
	next := awaitSpare(t, l)
	l.Close()
	assert.False(t, exists(next))
	assert.Equal(t, "late", begin(t, l.Start, command(t, "echo late")).finish())
}

func TestSpareThatDiedOrWasStoppedRunsTheCommandOnce(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		l := newLauncher(t, 0)
		begin(t, l.Start, command(t, "true"))
		require.NoError(t, syscall.Kill(awaitSpare(t, l), signal))

		assert.Equal(t, "once", begin(t, l.Start, command(t, "echo once")).finish())
	}
}

func TestSupervisorRefusesAnotherVersionOfTheLink(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{"chipd-supervisor", "--link=0"}}

	assert.EqualError(t, cmd.Run(), "exit status 3")
}

func TestReusedSupervisorGivesEachCommandItsOwnTerminal(t *testing.T) {
	editortest.Slow(t)
	t.Parallel()
	l := reusingLauncher(t)
	supervisors := map[int]bool{}
	for i := range 60 {
		c := command(t, fmt.Sprintf("echo %d $(stty size </dev/tty) $(ls /dev/fd/); stty -echo", i))
		want := fmt.Sprintf("%d 24 %d 0 1 2 3", i, 10+i)
		c.Cols = 10 + i
		if i%7 == 0 {
			c.Pipes, c.Script, want = true, "{ : </dev/tty; } 2>/dev/null || echo none", "none"
		}
		s := begin(t, l.Start, c)

		require.Equal(t, want, s.finish())
		supervisors[s.session] = true
	}
	assert.Len(t, supervisors, 2, "one is retired after fifty commands")
}

func TestFinishedTerminalCannotTouchTheNextCommand(t *testing.T) {
	t.Parallel()
	l := reusingLauncher(t)
	finished := begin(t, l.Start, command(t, "true"))
	finished.finish()
	next := begin(t, l.Start, command(t, "read line; echo got $line"))
	require.Equal(t, finished.session, next.session)

	finished.Signal(syscall.SIGKILL)
	finished.Signal(syscall.SIGINT)
	finished.Stop()

	assert.False(t, finished.Occupied())
	assert.True(t, finished.Observe().Vacant)
	require.NoError(t, next.Type("it\n", false))
	assert.Equal(t, "it\ngot it", next.finish())
}

func TestSupervisorThatACommandChangedOrWasTypedIntoIsNotReused(t *testing.T) {
	t.Parallel()
	l := reusingLauncher(t)
	for _, script := range []string{"renice -n 19 -p $PPID", "echo 999 >/proc/$PPID/oom_score_adj", "sleep 600 & true", "read password"} {
		s := begin(t, l.Start, command(t, script))
		if script == "read password" {
			require.NoError(t, s.Type("secret\n", false))
		}
		s.finish()

		assert.NotEqual(t, s.session, number(t, begin(t, l.Start, command(t, "echo $PPID")).finish()), script)
	}
}

func TestConcurrentStartsEachGetTheirOwnResult(t *testing.T) {
	t.Parallel()
	l := newLauncher(t, quickLimit)
	var starters sync.WaitGroup
	for i := range 4 {
		starters.Go(func() {
			for j := range 10 {
				s := begin(t, l.Start, command(t, fmt.Sprintf("echo %d; exit %d", i, j)))
				assert.Equal(t, fmt.Sprint(i), s.finish())
				assert.Equal(t, j, s.Exit().Code)
			}
		})
	}
	starters.Wait()
}
