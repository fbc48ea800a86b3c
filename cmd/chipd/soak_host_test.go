//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/atomicfile"
	"github.com/chipd/chipd/internal/editortest"
)

// soakStacks is the variable that names the file for a host's stacks.
const soakStacks = "CHIPD_TEST_STACKS"

// soakHost is a host, seen from outside. It lives as long as its keeper is connected.
type soakHost struct {
	*place
	keeper *editortest.Process
	pid    int
	stacks string // the path to which it writes them
	// firstDescriptors is how many it had before its first task.
	firstDescriptors int
}

// newSoakHost returns a host at rest after one task, since which it keeps a spare supervisor.
func newSoakHost(t *testing.T) *soakHost {
	h := &soakHost{place: newPlace(t), stacks: filepath.Join(t.TempDir(), "stacks")}
	h.env = append(h.env, "XDG_CONFIG_HOME="+t.TempDir()) // no rules
	cmd := h.chipd("serve", "--shared", "--linger", "0s")
	cmd.Env = append(cmd.Env, soakStacks+"="+h.stacks, "GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(h.stateDir, "race"))
	h.keeper = editortest.Spawn(t, cmd)
	h.keeper.Initialize()
	h.keeper.Tasks() // opens the store
	h.pid = h.number(`has started.* pid=(\d+)`, h.glob("hosts/*.log")[0])
	require.Greater(t, h.pid, 1)
	t.Cleanup(func() {
		h.keeper.CloseInput()
		editortest.AwaitGone(t, h.pid)
	})
	h.firstDescriptors = h.descriptors()
	h.keeper.Run("true")
	h.keeper.Do("chat/close", P{"chatId": h.keeper.Chat})
	h.awaitRest()
	return h
}

func (h *soakHost) read(path string) string {
	text, err := os.ReadFile(path)
	require.NoError(h.t, err)
	return string(text)
}

func (h *soakHost) number(pattern, path string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(h.read(path))
	require.NotNil(h.t, match, "no %s in %s", pattern, path)
	number, err := strconv.Atoi(match[1])
	require.NoError(h.t, err)
	return number
}

func (h *soakHost) glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(h.stateDir, pattern))
	require.NoError(h.t, err)
	return paths
}

func (h *soakHost) memory() int {
	return h.number(`RssAnon:\s+(\d+)`, fmt.Sprintf("/proc/%d/status", h.pid))
}

func (h *soakHost) descriptors() int {
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", h.pid)) // none, if the host has died
	return len(open)
}

func (h *soakHost) stored() (size int64) {
	_ = filepath.Walk(h.stateDir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() { // files go while the host runs
			size += info.Size()
		}
		return nil
	})
	return size
}

// processes lists the host's children, zombies too, and what its tasks started, wherever that is now.
func (h *soakHost) processes() (found []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		status, _ := os.ReadFile(dir + "/status")
		env, _ := os.ReadFile(dir + "/environ")
		if bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", h.pid)) || bytes.Contains(env, []byte(soakMark+"="+h.stateDir)) {
			found = append(found, dir)
		}
	}
	return found
}

// awaitRest polls, since no event tells that the host has let go of a client.
func (h *soakHost) awaitRest() {
	require.EventuallyWithT(h.t, func(t *assert.CollectT) {
		left := h.processes()
		require.Len(t, left, 1, "processes, with the spare supervisor")
		arguments, _ := os.ReadFile(left[0] + "/cmdline") // a zombie has none
		assert.Regexp(t, "^chipd-supervisor", string(arguments))
		assert.Equal(t, h.firstDescriptors+1, h.descriptors(), "descriptors, with the spare's")
	}, editortest.Patience, 50*time.Millisecond)
}

// offerStacks has the test binary, as a soak's host, write its stacks to a file at each SIGUSR1.
func offerStacks() {
	path := os.Getenv(soakStacks)
	if path == "" || os.Args[1] != "host" {
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			stacks := make([]byte, 1<<20)
			_ = atomicfile.Write(path, stacks[:runtime.Stack(stacks, true)], 0o600) // or else the test waits in vain, and says so
		}
	}()
}

// goroutines returns the creator of each of the host's goroutines, and their stacks.
func (h *soakHost) goroutines() (creators []string, stacks string) {
	require.NoError(h.t, syscall.Kill(h.pid, syscall.SIGUSR1))
	require.EventuallyWithT(h.t, func(t *assert.CollectT) { assert.FileExists(t, h.stacks) }, editortest.Patience, 10*time.Millisecond)
	stacks = h.read(h.stacks)
	require.NoError(h.t, os.Remove(h.stacks))
	for _, match := range regexp.MustCompile(`(?m)^created by (\S+)`).FindAllStringSubmatch(stacks, -1) {
		if !strings.HasSuffix(match[1], ".offerStacks") {
			creators = append(creators, match[1])
		}
	}
	require.NotEmpty(h.t, creators, stacks)
	return creators, stacks
}

// awaitGoroutines waits until the host has none beyond the given ones, and returns how many it has.
// A goroutine ends a moment after it has closed its last descriptor.
func (h *soakHost) awaitGoroutines(allowed []string) int {
	for deadline := time.Now().Add(editortest.Patience); ; time.Sleep(50 * time.Millisecond) {
		creators, stacks := h.goroutines()
		extra := slices.Clone(creators)
		for _, creator := range allowed {
			if i := slices.Index(extra, creator); i >= 0 {
				extra = slices.Delete(extra, i, i+1)
			}
		}
		if len(extra) == 0 {
			return len(creators)
		}
		require.True(h.t, time.Now().Before(deadline), "goroutines of %v are left:\n%s", extra, stacks)
	}
}

func (h *soakHost) checkLogs() {
	assert.NotRegexp(h.t, "level=(WARN|ERROR)", h.read(h.glob("hosts/*.log")[0]))
	for _, report := range h.glob("race.*") {
		assert.Fail(h.t, "a data race", h.read(report))
	}
}
