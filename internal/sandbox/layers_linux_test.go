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
	abi, err := ll.LandlockGetABIVersion()
	if err == nil && abi < 6 {
		return fmt.Errorf("its ABI is %d, not 6", abi)
	}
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
		"landlock":        nil,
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
	"no-landlock":       {[]rule{when(unix.SYS_LANDLOCK_CREATE_RULESET, refuse(unix.ENOSYS))}, ""},
	"no-filters":        {[]rule{when(unix.SYS_SECCOMP, refuse(unix.EINVAL))}, ""},
	"landlock-pretends": {[]rule{when(unix.SYS_LANDLOCK_RESTRICT_SELF, refuse(0))}, ""},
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
	if _, err := installFilter(poorSystems[args[0]].refused, 0); err != nil {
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
