package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
)

const (
	// isolatedVariable says that the tests run in a network namespace of their own.
	isolatedVariable = "SANDBOX_TEST_ISOLATED"
	// outsideHost is no loopback address, but in that namespace it is on lo.
	outsideHost = "192.0.2.1"
	nobody      = 65534
	// noLoopback is the exit code of a rerun whose network namespace is of no use, as on Ubuntu.
	noLoopback = 77
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "try" {
		if err := tries[os.Args[2]](strings.Join(os.Args[3:], " ")); err != nil {
			fmt.Println(err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	if os.Getenv(isolatedVariable) == "" {
		rerunIsolated()
	}
	if os.Getenv(isolatedVariable) == "new" {
		if err := setUpLoopback(); err != nil {
			fmt.Println("the network namespace is of no use:", err)
			os.Exit(noLoopback)
		}
	}
	m.Run()
}

// rerunIsolated returns only if the system gives no network namespace.
func rerunIsolated() {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolatedVariable+"=new"), os.Stdout, os.Stderr
	cmd.SysProcAttr = namespaces()
	cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	_ = cmd.Run() // the state tells
	if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != noLoopback {
		os.Exit(cmd.ProcessState.ExitCode())
	}
}

func setUpLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	up, _ := unix.NewIfreq("lo")
	up.SetUint16(unix.IFF_UP)
	alias, _ := unix.NewIfreq("lo:1")
	return errors.Join(alias.SetInet4Addr(net.ParseIP(outsideHost).To4()), unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, up), unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias))
}

func TestAllHoldsForAnUnprivilegedUser(t *testing.T) {
	editortest.Slow(t)
	if os.Geteuid() != 0 {
		t.Skip("this run is unprivileged itself")
	}
	dir := shortTempDir(t)
	binary, err := os.ReadFile("/proc/self/exe")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+"/test", binary, 0o755))
	if os.Chown(dir, nobody, nobody) != nil {
		t.Skip("there is no other user")
	}
	cmd := exec.Command(dir+"/test", "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir}
	if os.Getenv(isolatedVariable) != "" {
		cmd.Env = append(cmd.Env, isolatedVariable+"=inherited")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody, Groups: []uint32{nobody - 1}}}

	output, err := cmd.CombinedOutput()

	require.NoError(t, err, "%s", output)
	for _, skipped := range regexp.MustCompile(`--- SKIP: (\S+)`).FindAllSubmatch(output, -1) {
		if name := string(skipped[1]); name != t.Name() {
			t.Run(name, func(t *testing.T) { t.Skip("it was skipped for the unprivileged user") })
		}
	}
}

// machine is a scratch home folder with a workspace, and some set of layers.
type machine struct {
	*testing.T
	Request
	layers               []string
	root, home, private  string
	hasBroker, hasMounts bool
}

// withEachLayerSet runs a test with all layers, and, except under -short, with each optional one off.
func withEachLayerSet(t *testing.T, test func(m *machine)) {
	if layers := editortest.DemandedLayers(); layers != nil {
		test(newMachine(t, layers))
		return
	}
	for i, layers := range candidates {
		t.Run(strings.Join(layers, "+"), func(t *testing.T) {
			if i > 0 {
				editortest.Slow(t)
			}
			skipWithoutKernelSupport(t, layers...)
			test(newMachine(t, layers))
		})
	}
}

func newMachine(t *testing.T, layers []string) *machine {
	root := shortTempDir(t)
	m := &machine{T: t, layers: layers, root: root, home: root + "/home", private: root + "/home/.local/state/chipd"}
	m.hasBroker, m.hasMounts = slices.Contains(layers, layerSeccomp), slices.Contains(layers, layerMounts)
	m.Request = Request{Workspace: m.home + "/project", Env: []string{"HOME=" + m.home}, Private: []string{m.private}, systemTemp: root + "/tmp"}
	m.put(m.Workspace+"/README", m.private+"/record", m.systemTemp+"/file")
	return m
}

// put makes files, and the folders above them.
func (m *machine) put(paths ...string) {
	for _, path := range paths {
		require.NoError(m, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(m, os.WriteFile(path, []byte("original\n"), 0o644))
	}
}

func (m *machine) assertUntouched(paths ...string) {
	m.Helper()
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		assert.Equal(m, "original\n", string(text), path)
	}
}

func (m *machine) commandEnv() []string {
	self, err := os.Executable()
	require.NoError(m, err)
	return []string{"PATH=/usr/bin:/bin", "HOME=" + m.home, "TMPDIR=" + m.systemTemp, "TMPPREFIX=" + m.systemTemp + "/zsh",
		"TEST=" + self, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
}

// run runs a script in the sandbox. It stops at its first failure, and can call tries by "try NAME ARGUMENT".
func (m *machine) run(script string) (string, Report, error) {
	p, err := newProfile(m.Request, m.layers)
	require.NoError(m, err)
	return p.run(Program{Path: "/bin/sh", Args: []string{"sh", "-ec", `try() { "$TEST" try "$@"; }; ` + script}, Env: m.commandEnv(), Dir: m.Workspace}, time.Minute)
}

// allows requires that the script succeeds with nothing refused, and returns its output.
func (m *machine) allows(script string) string {
	m.Helper()
	output, report, err := m.run(script)
	assert.NoError(m, err, "%s\n%s", script, output)
	assert.Empty(m, report.Blocked, script)
	return output
}

// refuses requires that the script fails, and that a broker names exactly the given refusals.
func (m *machine) refuses(script string, named ...Refusal) {
	m.Helper()
	output, report, err := m.run(script)
	assert.ErrorIs(m, err, errFailed, "%s\n%s", script, output)
	if !m.hasBroker {
		named = nil
	}
	assert.Equal(m, named, report.Blocked, "%s\n%s", script, output)
}

// outsideSandbox runs a script that must succeed.
func (m *machine) outsideSandbox(script string) string {
	cmd := exec.Command("/bin/sh", "-ec", `try() { "$TEST" try "$@"; }; `+script)
	cmd.Dir, cmd.Env = m.Workspace, m.commandEnv()
	output, err := cmd.CombinedOutput()
	require.NoError(m, err, "%s\n%s", script, output)
	return string(output)
}

func needs(t testing.TB, programs ...string) {
	for _, program := range programs {
		if !exists("/usr/bin/"+program) && !exists("/bin/"+program) {
			t.Skip(program + " is missing")
		}
	}
}

// unseen spells a path so that the broker lets it pass, and only the layers beneath decide.
func unseen(path string) string { return "/proc/self/root" + path }

func read(target, need string) Refusal { return Refusal{Read, target, "write:" + need} }

func write(target, need string) Refusal { return Refusal{Write, target, "write:" + need} }
