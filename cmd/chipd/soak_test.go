//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

var (
	soakTasks = flag.Int("soak.tasks", 200, "how many mixed tasks the soak runs")
	soakSeed  = flag.Uint64("soak.seed", 1, "the seed of the soak's mix")
)

const (
	soakClients = 5
	soakRound   = 100 // tasks, after which every client leaves
	// soakPlateau is how many tasks fill the chats to their cap; memory may grow until then.
	soakPlateau = 2000
	// soakMark is a variable that only the tasks' processes have.
	soakMark = "CHIPD_TEST_SOAK"
)

func TestSoakEndsAtItsBaseline(t *testing.T) {
	editortest.NeedsLinux(t, "it reads /proc")
	goroutines := newSoakHost(t).quit()
	h := newSoakHost(t)
	plateau := 0
	t.Logf("at the start: %d descriptors, %d goroutines, %d kB of memory", h.descriptors(), len(goroutines), h.memory())

	for done := 0; done < *soakTasks && !t.Failed(); done += soakRound {
		h.round(uint64(done))
		require.LessOrEqual(t, h.stored(), int64(1<<30), "bytes on disk")
		if done+soakRound == soakPlateau {
			plateau = h.memory()
		}
	}

	h.awaitRest()
	kept := editortest.Result[wire.TaskList](h.keeper.Send("task/list", P{})).Tasks
	t.Logf("after %d tasks: %d descriptors, %d processes, %d kB of memory (%d at the plateau), %d tasks kept in %d bytes",
		*soakTasks, h.descriptors(), len(h.processes()), h.memory(), plateau, len(kept), h.stored())
	if plateau > 0 {
		assert.LessOrEqual(t, h.memory(), plateau*3/2, "kB of memory")
	}
	assert.Len(t, h.glob("workspaces/*/chats/*/*"), len(kept), "a folder for each task that is kept")
	perChat := map[string]int{}
	for _, task := range kept {
		perChat[task.ChatID]++
	}
	for chat, count := range perChat {
		assert.LessOrEqual(t, count, 200, "finished tasks in %s", chat)
		h.keeper.Do("chat/close", P{"chatId": chat})
	}
	assert.Empty(t, h.glob("workspaces/*/chats/*"), "stored after all chats were closed")

	h.awaitRest()
	left := h.quit()
	t.Logf("with the chats closed: %d goroutines", len(left))
	assert.ElementsMatch(t, goroutines, left, "the creators of the host's goroutines")
}

// round runs the clients side by side, each as a subtest so that what it holds goes with it.
func (h *soakHost) round(number uint64) {
	var clients sync.WaitGroup
	for i := range uint64(soakClients) {
		clients.Go(func() {
			h.t.Run("client", func(t *testing.T) {
				c := h.client(t, fmt.Sprint("chat ", i))
				random := rand.New(rand.NewPCG(*soakSeed, number+i))
				for range soakRound / soakClients {
					soakMix[random.IntN(len(soakMix))](c)
				}
				c.Commit(c.Prepare(P{"maxBytes": 1 << 20}).TaskIDs...)
			})
		})
	}
	h.t.Run("stalling", func(t *testing.T) { h.client(t, "stalling").stall(clients.Wait, number/soakRound%2 == 0) })
	clients.Wait()
	h.keeper.Forget()
}

// soakClient is an editor behind "serve --shared".
type soakClient struct {
	*editortest.Process
	place
}

func (h *soakHost) client(t *testing.T, chat string) *soakClient {
	c := &soakClient{place: *h.place}
	c.t = t
	c.connect(chat)
	return c
}

func (c *soakClient) connect(chat string) {
	c.Process = editortest.Spawn(c.t, c.chipd("serve", "--shared"))
	c.Initialize(P{"initializationOptions": P{"killGraceMs": 50, "env": P{soakMark: c.stateDir}}})
	c.Chat = chat
}

func (c *soakClient) finish(taskID string) wire.Report {
	return c.Output(taskID, P{"waitMs": editortest.Long})
}

// startBlocked returns a background task whose command has got as far as its last step, which never ends.
func (c *soakClient) startBlocked(setUp string, more ...P) string {
	id := c.StartInBackground(setUp+" echo started; sleep 600", more...).ID
	c.AwaitOutput(id, "^started")
	return id
}

// stall floods a terminal view and sends requests, but reads nothing until the others are done.
func (c *soakClient) stall(awaitOthers func(), crash bool) {
	size := min(*soakTasks<<11, 8<<20) // a long soak passes the cap on stored logs
	id := c.StartInBackground(fmt.Sprintf("yes %070d | head -c %d", 0, size), P{"delivery": "silent"}).ID
	c.Do("task/watch", P{"taskId": id})
	resume := c.StopReading()
	for range 20 {
		c.Send("task/list", P{})
	}
	awaitOthers()
	if crash {
		c.Signal(syscall.SIGKILL)
		c.connect(c.Chat)
	}
	resume()
	assert.Equal(c.t, "completed", c.finish(id).Task.Status)
}

var soakMix = []func(c *soakClient){
	func(c *soakClient) { assert.Equal(c.t, "completed", c.Run("true").Task.Status) },
	func(c *soakClient) { assert.Equal(c.t, "hello", c.Run("echo hello").Output) },
	func(c *soakClient) { assert.Equal(c.t, "exit 3", c.Run("echo 'error: no' >&2; exit 3").Row.Badge) },
	func(c *soakClient) { assert.Equal(c.t, "SIGKILL", c.Run("kill -KILL $$").Task.Signal) },
	func(c *soakClient) {
		assert.Equal(c.t, "failed", c.finish(c.StartInBackground("exit 1").ID).Task.Status)
	},
	func(c *soakClient) {
		assert.Equal(c.t, wire.CodeLaunch, int(c.SendStart("true", P{"cwd": "missing"}).Refusal().Code))
		assert.Equal(c.t, "timedOut", c.Run("sleep 600", P{"timeoutMs": 20}).Task.Reason)
	},
	func(c *soakClient) { assert.Regexp(c.t, `\n10000$`, c.Run("seq 10000").Output) },
	func(c *soakClient) {
		task := c.Run(`read -p 'Name? ' name; echo "hello $name"`).Task
		require.NotNil(c.t, task.Prompt)
		c.Do("task/input", P{"taskId": task.ID, "text": "you\n", "promptId": task.Prompt.ID})
		assert.Equal(c.t, "Name? you\nhello you", c.finish(task.ID).Output)
	},
	func(c *soakClient) {
		heir := c.Run("sleep 600 & echo left").Task.LeftoverTaskID
		assert.Equal(c.t, "cancelled", c.Cancel(heir).Status)
	},
	func(c *soakClient) {
		assert.Equal(c.t, "cancelled", c.Cancel(c.startBlocked("trap '' TERM; sleep 600 &")).Status)
	},
	func(c *soakClient) {
		call := c.SendStart("sleep 600")
		call.Cancel()
		assert.Equal(c.t, "cancelled", editortest.Result[wire.Report](call).Task.Status)
	},
	func(c *soakClient) {
		id := c.StartInBackground("yes 'a line of a flood'").ID
		c.Do("task/watch", P{"taskId": id})
		editortest.AwaitNotification(c.Editor, "task/didOutput", func(raw wire.RawOutput) bool { return raw.TaskID == id })
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
	func(c *soakClient) {
		id := c.startBlocked("")
		c.Do("task/watch", P{"taskId": id})
		c.Send("task/output", P{"taskId": id, "waitMs": editortest.Long})
		c.CloseInput()
		c.connect(c.Chat)
		assert.Equal(c.t, "cancelled", c.Cancel(id).Status)
	},
	func(c *soakClient) {
		chat := P{"chatId": fmt.Sprint("passing ", c.PID())}
		id := c.startBlocked("", chat)
		c.Do("chat/close", chat)
		assert.Equal(c.t, wire.CodeNoSuchTask, int(c.Send("task/output", P{"taskId": id}).Refusal().Code))
	},
}

// soakHost is a host, seen from outside. It lives as long as its keeper is connected.
type soakHost struct {
	*place
	keeper *editortest.Process
	pid    int
	// firstDescriptors is how many it had before its first task.
	firstDescriptors int
}

// newSoakHost returns a host at rest after one task, since which it keeps a spare supervisor.
func newSoakHost(t *testing.T) *soakHost {
	h := &soakHost{place: newPlace(t)}
	cmd := h.chipd("serve", "--shared", "--linger", "0s")
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(h.stateDir, "race"))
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

// quit ends the host with a stack dump, and returns the creator of each goroutine that is not the runtime's.
func (h *soakHost) quit() (creators []string) {
	require.NoError(h.t, syscall.Kill(h.pid, syscall.SIGQUIT))
	editortest.AwaitGone(h.t, h.pid)
	log := h.read(h.glob("hosts/*.log")[0])
	assert.NotRegexp(h.t, "level=(WARN|ERROR)", log)
	for _, report := range h.glob("race.*") {
		assert.Fail(h.t, "a data race", h.read(report))
	}
	for _, match := range regexp.MustCompile(`(?m)^created by (\S+)`).FindAllStringSubmatch(log, -1) {
		if !strings.HasPrefix(match[1], "runtime.") {
			creators = append(creators, match[1])
		}
	}
	require.NotEmpty(h.t, creators, "no stack dump in the host's log")
	return creators
}
