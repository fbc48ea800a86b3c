//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

var (
	soakTasks = flag.Int("soak.tasks", 100, "how many mixed tasks the soak runs")
	soakSeed  = flag.Uint64("soak.seed", 1, "the seed of the soak's mix")
)

const (
	soakWorkspaces = 10  // each with a client; two more clients see them all from above
	soakRound      = 100 // tasks, after which every client leaves
	// soakPlateau is how many tasks fill the chats to their cap; memory may grow until then.
	soakPlateau = 4000
	// soakMark is a variable that only the tasks' processes have.
	soakMark = "CHIPD_TEST_SOAK"
)

func TestSoakEndsAtItsBaseline(t *testing.T) {
	editortest.NeedsLinux(t, "it reads /proc")
	h := newSoakHost(t)
	goroutines, _ := h.goroutines()
	plateau := 0
	t.Logf("at the start: %d descriptors, %d goroutines, %d kB of memory", h.descriptors(), len(goroutines), h.memory())

	projects := h.at(t.TempDir())
	editor := newSoakClient(t, projects) // keeps the workspaces open between rounds
	for done := 0; done < *soakTasks && !t.Failed(); done += soakRound {
		soakOneRound(projects, uint64(done))
		editor.Forget()
		require.LessOrEqual(t, h.stored(), int64(1<<30), "bytes on disk")
		if done+soakRound == soakPlateau {
			plateau = h.memory()
		}
	}

	kept := editortest.Result[wire.TaskList](editor.Send("task/list", P{})).Tasks
	t.Logf("after %d tasks: %d descriptors, %d processes, %d kB of memory (%d at the plateau), %d tasks kept in %d bytes",
		*soakTasks, h.descriptors(), len(h.processes()), h.memory(), plateau, len(kept), h.stored())
	if plateau > 0 {
		assert.LessOrEqual(t, h.memory(), plateau*3/2, "kB of memory")
	}
	assert.Len(t, h.glob("workspaces/*/chats/*/*"), len(kept), "a folder for each task that is kept")
	perChat := map[string]int{}
	for _, task := range kept {
		assert.NotEqual(t, "working", task.Status, task.Command)
		perChat[task.ChatID]++
	}
	for chat, count := range perChat {
		assert.LessOrEqual(t, count, 200, "finished tasks in %s", chat)
		editor.Do("chat/close", P{"chatId": chat})
	}
	assert.Empty(t, h.glob("workspaces/*/chats/*"), "stored after all chats were closed")

	editor.CloseInput()
	h.awaitRest()
	t.Logf("with the workspaces closed: %d goroutines", h.awaitGoroutines(goroutines))
	h.checkLogs()
}

// soakOneRound runs the clients side by side, each as a subtest so that what it holds goes with it.
func soakOneRound(projects *place, number uint64) {
	var clients sync.WaitGroup
	for i := range uint64(soakWorkspaces) {
		clients.Go(func() {
			projects.t.Run("client", func(t *testing.T) {
				c := newSoakClient(t, projects.at(fmt.Sprint("project ", i)))
				random := rand.New(rand.NewPCG(*soakSeed, number+i))
				for range soakRound / soakWorkspaces {
					soakMix[random.IntN(len(soakMix))](c)
				}
				c.Commit(c.Prepare(P{"maxBytes": 1 << 20}).TaskIDs...)
			})
		})
	}
	projects.t.Run("stalling", func(t *testing.T) { newSoakClient(t, projects).stall(clients.Wait, number/soakRound%2 == 0) })
	clients.Wait()
}
