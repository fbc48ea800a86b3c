package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/sandbox/seccomp"
)

// lacks says for each layer why the system does not give what it needs. It does
// not go by the self-test, or a fault would skip the tests.
var lacks = sync.OnceValue(func() map[string]error {
	return map[string]error{
		layerLandlock: lacksLandlock(),
		layerSeccomp:  errors.Join(exec.Command("/proc/self/exe", "try", "seccomp-listener").Run(), lacksAccessToChildren()),
		layerMounts:   exec.Command("unshare", "--map-root-user", "--mount", "true").Run(),
	}
})

func lacksLandlock() error {
	_, err := ll.LandlockGetABIVersion()
	return err
}

// lacksAccessToChildren fails in Docker's default profile, and under a strict Yama.
func lacksAccessToChildren() error {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		return err
	}
	defer child.Wait()         //nolint:errcheck // it is killed
	defer child.Process.Kill() //nolint:errcheck // it is ours
	fd, err := call{thread: uint32(child.Process.Pid)}.copyDescriptor(0)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

func skipWithoutKernelSupport(t *testing.T, layers ...string) {
	for _, layer := range layers {
		if err := lacks()[layer]; err != nil {
			t.Skipf("this system lacks what the layer %s needs: %v", layer, err)
		}
	}
}

func TestEachLayerSetPassesItsSelfTest(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		assert.NoError(m, selfTest(m.layers))
	})
}

func TestLayersCanBeTurnedOff(t *testing.T) {
	skipWithoutKernelSupport(t, candidates[0]...)
	for off, layers := range map[string][]string{
		"":                {"landlock", "seccomp", "mounts"},
		"mounts":          {"landlock", "seccomp"},
		"seccomp":         {"landlock", "mounts"},
		"Mounts, seccomp": {"landlock"},
		"landlock":        {"seccomp", "mounts"},
		"landlock,mounts": nil,
		"all":             nil,
	} {
		t.Setenv(offVariable, off)
		assert.Equal(t, layers, Layers(), off)
	}
}

func TestSelfTestFailsWhenALayerDoesNotDoItsJob(t *testing.T) {
	skipWithoutKernelSupport(t, layerLandlock)
	// Linux applies nothing for this layer, of which the self-test expects read-only settings.
	assert.ErrorContains(t, selfTest([]string{layerLandlock, layerSeatbelt}), "writing settings")
}

// poorSystems refuse what some real ones do, and leave the given layers.
var poorSystems = map[string]struct {
	refused []rule
	layers  string
}{
	"no-landlock":       {[]rule{when(unix.SYS_LANDLOCK_CREATE_RULESET, refuse(unix.ENOSYS))}, "seccomp mounts"},
	"no-filters":        {[]rule{when(unix.SYS_SECCOMP, refuse(unix.EINVAL))}, ""},
	"landlock-pretends": {[]rule{when(unix.SYS_LANDLOCK_RESTRICT_SELF, refuse(0)), when(unix.SYS_MOUNT, refuse(unix.EACCES))}, ""},
	"mounts-pretend":    {[]rule{when(unix.SYS_MOUNT, refuse(0)), when(unix.SYS_MOUNT_SETATTR, refuse(0))}, "landlock seccomp"},
	"ubuntu":            {[]rule{when(unix.SYS_MOUNT, refuse(unix.EACCES))}, "landlock seccomp"},
	"another-listener":  {[]rule{when(unix.SYS_SECCOMP, refuse(unix.EBUSY), hasAny(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER))}, "landlock mounts"},
	"docker": {[]rule{
		when(unix.SYS_CLONE3, refuse(unix.ENOSYS)),
		when(unix.SYS_CLONE, refuse(unix.EPERM), hasAny(0, unix.CLONE_NEWNS|unix.CLONE_NEWUSER|unix.CLONE_NEWNET)),
		when(unix.SYS_UNSHARE, refuse(unix.EPERM)),
		when(unix.SYS_PIDFD_GETFD, refuse(unix.EPERM)),
	}, "landlock"},
}

// execOnPoorSystem takes a system's name, and the arguments with which to run the test binary there.
func execOnPoorSystem(words string) error {
	args := strings.Fields(words)
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := seccomp.Install(compile(poorSystems[args[0]].refused)); err != nil {
		return err
	}
	return syscall.Exec("/proc/self/exe", args, os.Environ())
}

func TestOnlyTheLayersThatWorkCount(t *testing.T) {
	skipWithoutKernelSupport(t, candidates[0]...)
	for name, system := range poorSystems {
		t.Run(name, func(t *testing.T) {
			output, err := exec.Command("/proc/self/exe", "try", "on", name, "try", "layers").CombinedOutput()

			require.NoError(t, err, "%s", output)
			assert.Equal(t, "["+system.layers+"]\n", string(output))
		})
	}
}

func TestOlderLandlockProtectsAndAllowsTheSame(t *testing.T) {
	skipWithoutKernelSupport(t, layerLandlock, layerSeccomp)
	actual := landlockABI
	defer func() { landlockABI = actual }()
	for _, abi := range []int{1, abiRefer, abiScopes - 1} {
		t.Run(fmt.Sprint("ABI ", abi), func(t *testing.T) {
			landlockABI = func() int { return min(abi, actual()) }
			m := newMachine(t, []string{layerLandlock, layerSeccomp})
			notes := m.home + "/notes"
			m.put(notes)

			require.NoError(t, selfTest(m.layers))
			m.allows("mkdir a; try rename README a/moved; ln a/moved linked; try truncate linked; test ! -s a/moved")
			m.refuses("try truncate ~/notes", write(notes, notes))
			m.refuses("try truncate-on-open " + unseen(notes))
			m.refuses("try truncate " + unseen(notes))
			m.assertUntouched(notes)
		})
	}
}

func TestExplanationGoesByTheLayersAndTheKernel(t *testing.T) {
	actual := landlockABI
	defer func() { landlockABI = actual }()
	landlockABI = func() int { return abiRefer }

	protected, gaps := Explain(candidates[0])
	assert.Contains(t, protected, "signal a program that its chat did not start")
	assert.Empty(t, gaps)

	protected, gaps = Explain([]string{layerLandlock})
	assert.Len(t, protected, 2)
	assert.Contains(t, gaps, "a command can signal, and so end, any of your processes")
	assert.Contains(t, gaps, "results do not name what was blocked")
}
