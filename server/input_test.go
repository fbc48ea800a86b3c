//go:build unix

package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

func (ed *editor) sendInput(taskID string, params P) editortest.Call {
	params["taskId"] = taskID
	return ed.Send("task/input", params)
}

func (ed *editor) typeInto(taskID, text string) wire.Task {
	ed.t.Helper()
	return editortest.Result[wire.Task](ed.sendInput(taskID, P{"text": text}))
}

// finalOutput requires that the task completes.
func (ed *editor) finalOutput(taskID string) string {
	ed.t.Helper()
	require.Equal(ed.t, "completed", ed.AwaitFinishedChip(taskID).Status)
	return ed.Output(taskID).Output
}

func (ed *editor) contentsOf(name string) string {
	text, err := os.ReadFile(ed.path(name))
	require.NoError(ed.t, err)
	return string(text)
}

func TestLongLineArrivesWhole(t *testing.T) {
	ed := newEditor(t)
	for _, length := range []int{3999, 4000, 4001, 4096, 6000, 8000, 100_000} {
		id := ed.StartInBackground(`head -n 1 | wc -c`).ID
		ed.typeInto(id, strings.Repeat("x", length)+"\n")
		assert.Regexp(t, fmt.Sprintf(`\D%d$`, length+1), ed.finalOutput(id))
	}
}

func TestInputArrivesInTheOrderSent(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	ed.SendStart(gate+"; cat >typed", P{"taskId": "a", "background": true, "waitMs": 0})
	var want strings.Builder
	for i := range 500 {
		text := fmt.Sprintf("%d %s", i, strings.Repeat("é", 100))
		if i%50 == 49 {
			text += "\n"
		}
		ed.sendInput("a", P{"text": text})
		want.WriteString(text)
	}
	ed.Do("task/input", P{"taskId": "a", "eof": true})

	open()

	ed.finalOutput("a")
	assert.Equal(t, want.String(), ed.contentsOf("typed"))
}

func TestInputOverTheQueueLimitIsRefusedWhole(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(gate + "; cat >typed").ID
	accepted := strings.Repeat(strings.Repeat("a", 99)+"\n", 6000)
	ed.typeInto(id, accepted)

	refusal := ed.sendInput(id, P{"text": strings.Repeat("b", 600_000)}).Refusal()

	assert.EqualValues(t, wire.CodeLimit, refusal.Code)
	ed.Do("task/input", P{"taskId": id, "eof": true})
	open()
	ed.finalOutput(id)
	assert.Len(t, ed.contentsOf("typed"), len(accepted))
}

func TestUnreadInputDoesNotHoldUpACancel(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground("sleep 600").ID
	ed.typeInto(id, strings.Repeat("line\n", 100_000))

	assert.Equal(t, "cancelled", ed.Cancel(id).Status)
	assert.EqualValues(t, wire.CodeWrongState, ed.sendInput(id, P{"text": "late"}).Refusal().Code)
}

func TestEndOfFileEndsOneReaderEvenAfterAnUnfinishedLine(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`cat >first; cat >second; cat >third`).ID

	for _, text := range []string{"unfinished", "finished\n", "last"} {
		ed.sendInput(id, P{"text": text, "eof": true})
	}

	ed.finalOutput(id)
	assert.Equal(t, []string{"unfinished", "finished\n", "last"}, []string{ed.contentsOf("first"), ed.contentsOf("second"), ed.contentsOf("third")})
}

func TestAnswerToAPromptThatHasEndedIsNotTyped(t *testing.T) {
	needsLinux(t)
	ed := newEditor(t)
	id := ed.StartInBackground(`read -p 'Sure? ' a; read -p 'Sure? ' b; echo "$a,$b"`).ID
	first := ed.promptOf(id)
	ed.sendInput(id, P{"text": "one\n", "promptId": first.ID}).Reply()
	second := ed.promptOf(id)

	refusal := ed.sendInput(id, P{"text": "stale\n", "promptId": first.ID}).Refusal()
	ed.sendInput(id, P{"text": "two\n", "promptId": second.ID})

	assert.EqualValues(t, wire.CodeWrongState, refusal.Code)
	assert.Equal(t, "Sure? one\nSure? two\none,two", ed.finalOutput(id))
}

func TestPasswordTypedKeyByKeyIsMaskedAsAWhole(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`read -s -p 'Password: ' a; echo; echo "got=$a, s e a m"`).ID
	ed.promptOf(id)

	for _, key := range "wrong\x15sesax\x7fme\r" {
		ed.typeInto(id, string(key))
	}

	assert.Equal(t, "Password: \ngot=[redacted], s e a m", ed.finalOutput(id))
	ed.assertNowhere("sesame")
}

func TestInputMarkedSecretIsMaskedThoughItIsEchoed(t *testing.T) {
	for name, pieces := range map[string][]string{"whole": {"sesame\n"}, "key by key": strings.Split("sesame\r", "")} {
		t.Run(name, func(t *testing.T) {
			ed := newEditor(t)
			id := ed.StartInBackground(`read a; echo "got=$a, a m"`).ID

			for _, piece := range pieces {
				ed.sendInput(id, P{"text": piece, "secret": true})
			}

			assert.Equal(t, "[redacted]\ngot=[redacted], a m", ed.finalOutput(id))
			ed.assertNowhere("sesame")
		})
	}
}

func TestResizeReachesTheCommand(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.02; done`, P{"cols": 80, "rows": 24}).ID
	ed.AwaitOutput(id, "24 80")

	ed.Do("task/resize", P{"taskId": id, "cols": 50, "rows": 10})

	assert.Equal(t, "24 80\n10 50", ed.finalOutput(id))
	ed.Do("task/resize", P{"taskId": id, "cols": 20, "rows": 5})
	assert.Equal(t, wire.Size{Cols: 50, Rows: 10}, ed.watchTask(id), "a finished task is not resized")
}
