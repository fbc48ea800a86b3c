//go:build unix

package server_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/pty"
)

func (ed *editor) watchTask(taskID string) wire.Size {
	ed.t.Helper()
	return editortest.Result[wire.Size](ed.Send("task/watch", P{"taskId": taskID}))
}

// viewed is all that a connection's task/didOutput has carried.
type viewed struct {
	data    string
	skipped int64
	ended   bool
}

// awaitView returns the view as it was when it first satisfied done.
func (ed *editor) awaitView(what string, done func(viewed) bool) (v viewed) {
	ed.t.Helper()
	ed.Await(what, func(message editortest.Message) bool {
		var output wire.RawOutput
		if message.Method != "task/didOutput" || json.Unmarshal(message.Params, &output) != nil {
			return false
		}
		v = viewed{v.data + string(output.Data), v.skipped + output.SkippedBytes, output.Ended}
		return done(v)
	})
	return v
}

func (ed *editor) awaitViewed(text string) viewed {
	ed.t.Helper()
	return ed.awaitView(text, func(v viewed) bool { return strings.Contains(v.data, text) })
}

func (ed *editor) awaitViewEnd() viewed {
	ed.t.Helper()
	return ed.awaitView("the view's end", func(v viewed) bool { return v.ended })
}

// enlarge takes a watched task from 10 rows to 24. What it returns waits until
// a terminal that is fed the view, and was resized too, shows a text.
func (ed *editor) enlarge(taskID string) (awaitDrawn func(text string)) {
	before := 0
	for _, output := range editortest.Notifications[wire.RawOutput](ed.Editor, "task/didOutput") {
		before += len(output.Data)
	}
	ed.Do("task/resize", P{"taskId": taskID, "cols": 80, "rows": 24})
	return func(text string) {
		ed.t.Helper()
		ed.awaitView(text, func(v viewed) bool {
			screen, at := pty.NewScreen(80, 10), min(before, len(v.data))
			screen.Write([]byte(v.data[:at]))
			screen.Resize(80, 24)
			screen.Write([]byte(v.data[at:]))
			return strings.Contains(string(screen.Live(nil)), text)
		})
	}
}

func TestWatchReplaysThenFollowsRawBytesToTheEnd(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(`printf '\033[31mpast\n'; `+gate+`; printf 'live\377'; printf end`, P{"cols": 80, "rows": 24}).ID
	ed.AwaitOutput(id, "past")

	watch := ed.Send("task/watch", P{"taskId": id})
	replay := ed.awaitViewed("past\r\n")
	open()

	assert.Equal(t, wire.Size{Cols: 80, Rows: 24}, editortest.Result[wire.Size](watch))
	for _, earlier := range ed.Messages()[:watch.Index()] {
		assert.NotEqual(t, "task/didOutput", earlier.Method, "the size comes first")
	}
	assert.Equal(t, viewed{data: "\x1b[31mpast\r\n"}, replay)
	assert.Equal(t, viewed{data: "\x1b[31mpast\r\nlive\xffend", ended: true}, ed.awaitViewEnd())
}

func TestReplayIsTheLast256KiB(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`seq 100000; printf END; sleep 600`).ID
	ed.AwaitOutput(id, "END")

	ed.watchTask(id)

	replay := ed.awaitViewed("99999\r\n100000\r\nEND")
	assert.Len(t, replay.data, 256<<10)
}

func TestWatchOfAFinishedTaskGivesItsMaskedText(t *testing.T) {
	for command, text := range map[string]string{`printf '\033[1ma\rb\n%s' "$DEMO_TOKEN"`: "b\r\n[redacted]\r\n", "true": ""} {
		t.Run(command, func(t *testing.T) {
			ed := newEditor(t)

			ed.watchTask(ed.Run(command, P{"env": P{"DEMO_TOKEN": "open sesame"}}).Task.ID)

			assert.Equal(t, viewed{data: text, ended: true}, ed.awaitViewEnd())
			assert.NotNil(t, editortest.Notifications[wire.RawOutput](ed.Editor, "task/didOutput")[0].Data, "data is never null")
		})
	}
}

func TestWatchOfAFinishedTaskCanHaveItsColours(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`printf '\033[31mred\n'`).ID
	ed.AwaitFinishedChip(id)

	ed.Do("task/watch", P{"taskId": id, "colours": true})

	assert.Equal(t, viewed{data: "\x1b[31mred\r\n", ended: true}, ed.awaitViewEnd())
}

func TestAFinishedTasksColoursGoWithItsChip(t *testing.T) {
	ed := newEditor(t)
	id := ed.StartInBackground(`printf '\033[31mred\n'`).ID
	ed.AwaitFinishedChip(id)
	ed.Do("chips/dismiss", P{"taskId": id})

	ed.Do("task/watch", P{"taskId": id, "colours": true})

	assert.Equal(t, viewed{data: "red\r\n", ended: true}, ed.awaitViewEnd())
}

func TestUnwatchEndsOnlyThatConnectionsView(t *testing.T) {
	t.Parallel()
	site := newSite(t, true)
	leaver, stayer := site.editor(), site.editor()
	id := leaver.StartInBackground(`while :; do echo tick; sleep 0.01; [ -e go ] && break; done; echo last`).ID
	leaver.watchTask(id)
	stayer.watchTask(id)
	leaver.awaitViewed("tick")

	unwatched := leaver.Send("task/unwatch", P{"taskId": id}).Index()
	site.write("go", "")

	assert.Contains(t, stayer.awaitViewEnd().data, "last")
	leaver.AwaitFinishedChip(id)
	for _, later := range leaver.Messages()[unwatched:] {
		assert.NotEqual(t, "task/didOutput", later.Method)
	}
}

func TestQueriesAreAnsweredAndKeptOutOfTheView(t *testing.T) {
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(gate + `; stty -echo -icanon; printf 'a\033[6nb'; read -d R at; printf %s "${at#*[}"`).ID
	ed.watchTask(id)

	open()

	assert.Equal(t, "ab1;2", ed.awaitViewEnd().data)
}

func TestSlowViewerSkipsAndIsToldSo(t *testing.T) {
	const size = 12 << 20
	ed := newEditor(t)
	gate, open := ed.gate("go")
	id := ed.StartInBackground(gate + `; head -c 12582912 /dev/zero; printf END; : >done`).ID
	ed.watchTask(id)
	resume := ed.StopReading()

	open()
	require.Eventually(t, func() bool {
		_, err := os.Stat(ed.path("done"))
		return err == nil
	}, editortest.Patience, 20*time.Millisecond, "the viewer holds up the task")
	resume()

	view := ed.awaitViewEnd()
	assert.Positive(t, view.skipped)
	assert.EqualValues(t, size+len("END"), int64(len(view.data))+view.skipped)
	assert.True(t, strings.HasSuffix(view.data, "END"))
}

func TestLessIsUsableThroughWatchInputAndResize(t *testing.T) {
	needsProgram(t, "less")
	ed := newEditor(t)
	id := ed.StartInBackground(`seq -f 'line %g.' 500 | less`, P{"cols": 80, "rows": 10}).ID
	ed.watchTask(id)
	assert.NotContains(t, ed.awaitViewed("line 9.").data, "line 10.")
	ed.promptOf(id)

	awaitDrawn := ed.enlarge(id)
	awaitDrawn("line 23.")
	ed.typeInto(id, "/line 250\r")
	awaitDrawn("line 250.\nline 251.")
	ed.typeInto(id, "q")

	ed.awaitViewEnd()
	assert.Empty(t, ed.finalOutput(id), "the alternate screen is gone")
}

func TestViIsUsableThroughWatchInputAndResize(t *testing.T) {
	needsProgram(t, "vi")
	ed := newEditor(t)
	ed.write("notes", "first\n"+strings.Repeat("middle\n", 18)+"twentieth\n")
	id := ed.StartInBackground(`vi notes`, P{"cols": 80, "rows": 10}).ID
	ed.watchTask(id)
	assert.NotContains(t, ed.awaitViewed("first").data, "twentieth")
	ed.promptOf(id)

	awaitDrawn := ed.enlarge(id)
	awaitDrawn("twentieth")
	ed.typeInto(id, "A words\x1b")
	awaitDrawn("first words")
	ed.typeInto(id, ":wq\r")

	ed.finalOutput(id)
	assert.True(t, strings.HasPrefix(ed.contentsOf("notes"), "first words\nmiddle\n"))
}

func TestReplayAsksOnlyForTheReportsThatAreStillWanted(t *testing.T) {
	ed := newEditor(t)
	task := ed.StartInBackground(`printf '\033[?1004h\033[?2004;2031hvim\033[?1004l\033[?2031l\033[?2048hnext'; sleep 600`)
	ed.AwaitChip(task.ID, func(chip wire.Chip) bool { return chip.LastLine == "vimnext" })

	ed.watchTask(task.ID)

	assert.Equal(t, "\x1b[?0000h\x1b[?2004;0000hvim\x1b[?1004l\x1b[?2031l\x1b[?2048hnext", ed.awaitViewed("next").data)
}
