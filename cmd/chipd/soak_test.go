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
