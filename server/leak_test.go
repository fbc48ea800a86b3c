//go:build unix

package server_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/chipd/chipd/internal/editortest"
)

// These tests count what the whole process holds, so they do not run beside others.

func openDescriptors(t *testing.T) int {
	entries, err := os.ReadDir("/dev/fd")
	require.NoError(t, err)
	return len(entries)
}

func TestTasksLeakNothing(t *testing.T) {
	ed := newSite(t, false).editor()
	ed.Run("true")
	descriptors, goroutines := openDescriptors(t), goleak.IgnoreCurrent()

	var supervisors []int
	for range editortest.Repeats(10) {
		var calls []editortest.Call
		for range 25 {
			calls = append(calls, ed.SendStart(`(sleep 0.1 &); echo pid=$PPID; ls /dev/fd/`))
		}
		for _, call := range calls {
			output := editortest.Result[struct{ Output string }](call).Output
			require.Subset(t, []string{"0", "1", "2", "3"}, strings.Fields(output)[1:], "3 is the listing's own")
			supervisors = append(supervisors, editortest.PIDs(t, output)...)
		}
	}
	ed.Do("chat/close", P{"chatId": ed.Chat}) // on a slow machine some became leftover tasks

	editortest.AwaitGone(t, supervisors...)
	goleak.VerifyNone(t, goroutines)
	assert.LessOrEqual(t, openDescriptors(t), descriptors+2, "the store's look at its peers may be under way")
}

func TestClosedChatsLeaveNothingBehind(t *testing.T) {
	editortest.Heavy(t)
	ed := newSite(t, false).editor(P{"shell": "sh"})
	liveObjectsAfter := func(chats int) int {
		for i := range chats {
			ed.Chat = fmt.Sprint("chat-", chats, "-", i)
			ed.Commit(ed.Finish("echo result").TaskID)
			ed.Do("chat/close", P{"chatId": ed.Chat})
			ed.Forget()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapObjects)
	}

	// A leak shows in every round. The runtime's own threads and caches grow only in some, as the machine gets busy.
	const chats, rounds = 400, 4
	before, grown := liveObjectsAfter(50), chats
	for round := 0; round < rounds && grown >= chats/2; round++ {
		after := liveObjectsAfter(chats + round)
		before, grown = after, after-before
	}

	assert.Less(t, grown, chats/2, "not even one object stays for each")
	assert.Len(t, ed.stored(), 2, "only the server's own lock, and the workspace's path")
}
