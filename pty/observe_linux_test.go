package pty

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/pty/internal/probe"
)

// observeUntil looks as a task's monitor does.
func (s *session) observeUntil(condition func(Activity) bool) {
	s.t.Helper()
	eventually(s.t, func() bool { return condition(s.Observe()) })
}

func (s *session) observeToTheEnd() string {
	s.t.Helper()
	s.observeUntil(func(Activity) bool { return s.Exit() != nil })
	return s.text()
}

func reads(seen Activity) bool { return seen.Reading }

// withAndWithoutJobControl runs a script as it is, and after a background command.
func withAndWithoutJobControl(t *testing.T, script string, check func(*session)) {
	program(t, "timeout")
	for _, before := range []string{"", "cat & wait; "} {
		check(begin(t, Start, command(t, before+script)))
	}
}

func TestProgramInAGroupOfItsOwnGetsTheTerminal(t *testing.T) {
	withAndWithoutJobControl(t, `timeout 600 stty -echo; echo $?; timeout 600 head -n 1; echo next; read a; echo "shell $a"`, func(s *session) {
		s.observeUntil(reads)
		require.NoError(t, s.Type("one\n", false))
		// A look can find head in the read for which it is being stopped; a later one gives it the terminal.
		s.observeUntil(func(Activity) bool { return strings.Contains(s.text(), "next") })
		s.observeUntil(reads)
		require.NoError(t, s.Type("two\n", false))

		assert.Equal(t, "0\none\nnext\nshell two", s.observeToTheEnd())
	})
}

func TestInterruptEndsAScriptWhoseProgramLeftItsGroup(t *testing.T) {
	for _, last := range []string{"cat", "sleep 600"} {
		withAndWithoutJobControl(t, `timeout 600 sh -c 'echo up; exec `+last+`'; sleep 600; echo never`, func(s *session) {
			s.awaitText("up")
			s.observeUntil(func(seen Activity) bool { return (seen.Reading || last != "cat") && !seen.Stirred })

			s.Signal(syscall.SIGINT)

			assert.Equal(t, "up", s.observeToTheEnd(), last)
		})
	}
}

func TestTimeoutOnPipesPrintsNothingOfJobControl(t *testing.T) {
	program(t, "timeout")
	c := command(t, "timeout 600 true; echo $?")
	c.Pipes = true

	assert.Equal(t, "0", begin(t, Start, c).finish())
}

func TestProgramThatWasStoppedOnPurposeStaysStopped(t *testing.T) {
	program(t, "timeout")
	s := begin(t, Start, command(t, `timeout 600 sh -c 'kill -STOP $$; echo woken' & read a`))

	s.observeUntil(func(seen Activity) bool { return seen.Reading && !seen.Stirred })

	assert.Empty(t, s.text())
	assert.Equal(t, s.PID(), s.device.foreground())
}

const restricted = "CHIPD_TEST_RESTRICTED"

// refuse makes these calls fail as under gVisor, for this process and its children.
func refuse(t *testing.T) {
	const number, firstArg, secondArg, thirdArg = 0, 16, 24, 32 // in struct seccomp_data
	var filter []unix.SockFilter
	for _, rule := range []struct{ call, arg, value, errno uint32 }{
		{unix.SYS_PRCTL, firstArg, unix.PR_SET_CHILD_SUBREAPER, uint32(unix.EINVAL)},
		{unix.SYS_IOCTL, secondArg, unix.TIOCSIG, uint32(unix.ENOTTY)},
		{unix.SYS_READ, thirdArg, 0, uint32(unix.EAGAIN)},
	} {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: number},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: rule.call, Jf: 3},
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: rule.arg},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: rule.value, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | rule.errno})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	whole := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&whole))); errno != 0 {
		t.Skip("seccomp is not available: ", errno)
	}
}

func TestTerminalWorksWhereASandboxRefusesItsCalls(t *testing.T) {
	if os.Getenv(restricted) == "" {
		cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run", t.Name())
		cmd.Env = append(cmd.Environ(), restricted+"=1")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
		if strings.Contains(string(output), "--- SKIP") {
			t.Skip(string(output))
		}
		return
	}
	refuse(t)

	sleeper := begin(t, Start, command(t, "trap '' INT; sleep 600 & trap - INT; echo $!; exec sleep 600"))
	eventually(t, func() bool { return strings.HasSuffix(sleeper.raw(), "\n") })
	// Looked at as one whose calls the system does not show.
	blocked, known := probe.HasBlockedReader(sleeper.device.path)
	assert.False(t, blocked || known, "a question that the terminal answers wrongly is not asked")
	eventually(t, func() bool {
		sleeper.Signal(syscall.SIGINT)
		return sleeper.Exit() != nil
	})
	assert.True(t, sleeper.Occupied(), "an orphan is known by its session")
	assert.Empty(t, sleeper.Stop())
	assert.False(t, sleeper.Occupied())
}
