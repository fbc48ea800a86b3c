//go:build unix

package server_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

// shownAt returns the chips that the editor showed when the call was answered.
func shownAt(t *testing.T, ed *editor, call editortest.Call) (chips []wire.Chip) {
	t.Helper()
	index := call.Index()
	for _, message := range ed.Messages()[:index] {
		if message.Method == "chips/didChange" {
			var chat wire.Chat
			require.NoError(t, json.Unmarshal(message.Params, &chat))
			chips = chat.Chips
		}
	}
	return chips
}

func TestFailedCommandGetsAnErrorChip(t *testing.T) {
	ed := newEditor(t)

	chip := ed.Finish("echo broken; exit 3", P{"intent": "running tests"})

	assert.Equal(t, []string{"Running tests", "error", "exit 3", "dismiss"}, []string{chip.Label, chip.Icon, chip.Badge, chip.Action.Kind})
	assert.Contains(t, chip.Tooltip, "broken")
	assert.False(t, chip.EndedAt.Before(chip.StartedAt))
}

func TestChangeIsWrittenBeforeTheReplyThatCausedIt(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	for i := range editortest.Repeats(30) {
		id := fmt.Sprint("t", i)

		started := shownAt(t, ed, ed.SendStart("exec sleep 600", P{"taskId": id, "background": true, "waitMs": 0}))
		cancelled := shownAt(t, ed, ed.Send("task/cancel", P{"taskId": id}))
		dismissed := shownAt(t, ed, ed.Send("chips/dismiss", P{"taskId": id}))

		require.Len(t, started, 1)
		require.Equal(t, "spinner", started[0].Icon)
		require.Equal(t, "cancelled", cancelled[0].Icon)
		require.Empty(t, dismissed)
	}
	assert.True(t, slices.IsSortedFunc(editortest.Notifications[wire.Chat](ed.Editor, "chips/didChange"), func(a, b wire.Chat) int { return int(a.Revision - b.Revision) }))
}

func TestIdleTaskSendsNothing(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	task := ed.StartInBackground("echo first; echo latest; sleep 600")
	ed.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.LastLine == "latest" })
	before := len(ed.Messages())

	ed.Output(task.ID, P{"waitMs": 2500})

	assert.Len(t, ed.Messages(), before+1)
}

func TestChipShowsProgressWhenLinesLookAlike(t *testing.T) {
	ed := newEditor(t)
	task := ed.StartInBackground(`step() { printf 'cc %0200d %s\n' 0 $1; }; step a.c; read -s; step a.c; read -s; step b.c; sleep 600`)

	for i, file := range []string{"a.c", "a.c", "b.c"} {
		chip := ed.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.Lines == i+1 })
		assert.Regexp(t, `^cc 0{56}…0{56} `+file+`$`, chip.LastLine)
		ed.Send("task/input", P{"taskId": task.ID, "text": "\n"})
	}
}

func TestLastLineChangesAtMostTwiceASecond(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	began := time.Now()

	ed.Finish("for i in $(seq 60); do echo $i; sleep 0.02; done")

	lines := map[string]bool{}
	for _, chat := range editortest.Notifications[wire.Chat](ed.Editor, "chips/didChange") {
		lines[chat.Chips[0].LastLine] = true
	}
	delete(lines, "")
	assert.NotEmpty(t, lines)
	assert.LessOrEqual(t, len(lines), 1+int(time.Since(began)/(500*time.Millisecond)))
}

func TestEditorThatStopsReadingSlowsNoTaskAndGetsTheFinalChip(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	big := ed.Run("seq 100000").Task
	resume := ed.StopReading()
	for range 3 {
		ed.Send("task/output", P{"taskId": big.ID, "maxBytes": 1 << 20}) // more than the pipe holds
	}

	ed.SendStart(`awk 'BEGIN { for (i = 0; i < 300000; i++) { print i; fflush() } }'; touch done`, P{"taskId": "t", "background": true, "waitMs": 0})

	require.Eventually(t, func() bool { _, err := os.Stat(ed.path("done")); return err == nil }, editortest.Patience, 10*time.Millisecond)
	resume()
	assert.Equal(t, "check", ed.AwaitFinishedChip("t").Icon)
}

func TestListOfAllChatsHasThoseWithChips(t *testing.T) {
	ed := newEditor(t)
	ed.Finish("true", P{"chatId": "b"})
	ed.Finish("true", P{"chatId": "a"})
	ed.Run("true", P{"chatId": "without"})

	chats := editortest.Result[wire.ChatList](ed.Send("chips/list", nil)).Chats

	require.Len(t, chats, 2)
	assert.Equal(t, []string{"b", "a"}, []string{chats[0].ChatID, chats[1].ChatID})
	assert.Contains(t, string(ed.Send("chips/list", P{"chatId": "unknown"}).Reply().Result), `"chips":[]`)
}
