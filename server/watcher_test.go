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

const (
	runStarts = "File change detected. Starting incremental compilation...\n"
	runPasses = "Found 0 errors. Watching for file changes.\n"
)

func runFails(message string) string {
	return "a.ts:1:7 - error TS1: " + message + "\nFound 1 error. Watching for file changes.\n"
}

// A scriptedWatcher prints what the test tells it to.
type scriptedWatcher struct {
	ed     *editor
	id     string
	prints int
}

func startWatcher(ed *editor) *scriptedWatcher {
	ed.write("a.ts", "")
	const script = `n=0; until [ -e end ]; do if [ -e go$n ]; then cat text$n; n=$((n+1)); else sleep 0.02; fi; done; echo goodbye; exit 3`
	return &scriptedWatcher{ed: ed, id: ed.StartInBackground(script).ID}
}

// print does not wait for the text to arrive.
func (w *scriptedWatcher) print(text string) {
	w.ed.write(fmt.Sprint("text", w.prints), text)
	w.ed.write(fmt.Sprint("go", w.prints), "")
	w.prints++
}

// show returns once the text has arrived and has been searched.
func (w *scriptedWatcher) show(text string) wire.Task {
	mark := fmt.Sprintf("^mark %d$", w.prints)
	w.print(text + strings.Trim(mark, "^$") + "\n")
	return w.ed.AwaitOutput(w.id, mark).Task
}

// prompt sends a prompt as an editor does, and returns what went with it.
func (ed *editor) prompt() wire.Prepared {
	prepared := ed.Prepare(P{"lease": true})
	ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": prepared.LeaseID, "taskIds": prepared.TaskIDs})
	return prepared
}

func TestEachRunReplacesTheProblemsOfTheLast(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	w := startWatcher(ed)

	w.print(runFails("one"))
	chip := ed.AwaitChip(w.id, func(chip wire.Chip) bool { return chip.LastRun == "failed" })
	assert.Equal(t, wire.ProblemCounts{Errors: 1}, chip.Problems)
	assert.Contains(t, chip.Description, ", 1 error")

	w.show(runStarts + runFails("two"))
	assert.Equal(t, map[string][]string{"a.ts": {"TS1: two"}}, ed.diagnostics())

	w.print(runStarts + runPasses)
	chip = ed.AwaitChip(w.id, func(chip wire.Chip) bool { return chip.LastRun == "passed" })
	assert.Zero(t, chip.Problems)
	assert.Contains(t, chip.Description, ", last run passed")
	assert.Empty(t, ed.diagnostics())
	assert.Empty(t, ed.Cancel(w.id).Problems)
}

func TestClearedScreenStartsARun(t *testing.T) {
	w := startWatcher(newEditor(t))
	require.Len(t, w.show("a.ts:1:7: error: one\n").Problems, 1)

	problems := w.show("\x1b[2J\x1b[Ha.ts:2:7: error: two\n").Problems

	require.Len(t, problems, 1)
	assert.Equal(t, "two", problems[0].Message)
}

func TestRunThatPassedKeepsOnlyErrorsFromAfterItsEnd(t *testing.T) {
	const trace = "Error: logged\n    at a.ts:3:1\n"
	w := startWatcher(newEditor(t))

	assert.Empty(t, w.show(trace+runPasses).Problems)
	assert.Len(t, w.show("TypeError: crashed\n    at a.ts:9:1\n").Problems, 1)
}

func TestServersErrorStaysAmidRoutineOutput(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show("a.ts:1:7: error: one\n" + strings.Repeat("GET /cart 200\n", 500))

	w.show(strings.Repeat("GET /cart 200\n", 500))
	task := w.show(strings.Repeat("GET /cart 200\n", 30_000))

	assert.Len(t, task.Problems, 1)
	attachments := ed.prompt().Attachments
	require.Len(t, attachments, 1)
	assert.Contains(t, attachments[0].Output, "error: one")
	assert.LessOrEqual(t, len(attachments[0].Output), 8<<10)
}

func TestWatchersErrorsGoWithOnePromptAndItsEndWithAnother(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one") + runStarts + runFails("two"))
	assert.Empty(t, ed.Prepare().Attachments, "without a lease")

	prepared := ed.prompt()
	assert.Contains(t, prepared.Text, "TS1: two")
	assert.NotContains(t, prepared.Text, "TS1: one")
	assert.Empty(t, prepared.TaskIDs)
	assert.Empty(t, ed.prompt().Attachments)
	assert.Len(t, ed.Chips(), 1)

	w.show(runStarts + runFails("three"))
	assert.Contains(t, ed.prompt().Text, "TS1: three")

	ed.write("end", "")
	ed.AwaitFinishedChip(w.id)
	prepared = ed.prompt()
	require.Len(t, prepared.Attachments, 1)
	assert.Equal(t, "goodbye", prepared.Attachments[0].Output)
	assert.Empty(t, ed.Chips())
}

func TestErrorThatStaysThroughSavesGoesWithOnePrompt(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one"))
	require.Contains(t, ed.prompt().Text, "TS1: one")

	for line := range 3 {
		w.show(runStarts)
		task := w.show(strings.Replace(runFails("one"), ":1:", fmt.Sprintf(":%d:", line+2), 1))
		assert.Equal(t, line+2, task.Problems[0].Line)
		assert.Empty(t, ed.prompt().Attachments)
	}

	w.show(runStarts + "a.ts:9:1 - error TS1: one\n" + runFails("one"))
	assert.Contains(t, ed.prompt().Text, "a.ts:9:1", "a second one with the same words")
	assert.Equal(t, "passed", w.show(runStarts+runPasses).LastRun)
	assert.Empty(t, ed.prompt().Attachments)
	w.show(runStarts + runFails("one"))
	assert.Contains(t, ed.prompt().Text, "TS1: one", "it has come back")
}

func TestErrorThatStaysIsStillSentIfTheModelHasNotHadIt(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one"))
	w.show(runStarts + runFails("one"))

	assert.Equal(t, 1, strings.Count(ed.prompt().Text, "TS1: one"))
	assert.Empty(t, ed.prompt().Attachments)
}

// The recording is of concurrently with "tsc --watch" and "vitest --watch", which both clear the
// screen. At the marks, a.ts is broken, sum.js is broken, and then each is fixed in that order.
func TestNeitherOfTwoWatchersClearsTheOthersErrors(t *testing.T) {
	recorded, err := os.ReadFile("testdata/concurrently.raw")
	require.NoError(t, err)
	ed := newEditor(t, withDiagnostics)
	require.NoError(t, os.Mkdir(ed.path("src"), 0o700))
	ed.write("src/a.ts", "")
	ed.write("sum.test.js", "")
	w := startWatcher(ed)
	const types, sum = "TS2322: Type 'string' is not assignable to type 'number'.", "AssertionError: expected -1 to be 3 // Object.is equality"

	parts := strings.Split(string(recorded), "@@@ saved\n")
	for i, want := range []struct {
		shown         map[string][]string
		lastRun, sent string
	}{
		{map[string][]string{}, "passed", ""},
		{map[string][]string{"src/a.ts": {types}}, "failed", types},
		{map[string][]string{"src/a.ts": {types}, "sum.test.js": {sum}}, "failed", sum},
		{map[string][]string{"sum.test.js": {sum}}, "failed", ""},
		{map[string][]string{}, "passed", ""},
	} {
		assert.Equal(t, want.lastRun, w.show(parts[i]).LastRun, i)
		assert.Equal(t, want.shown, ed.diagnostics(), i)
		text := ed.prompt().Text
		assert.Contains(t, text, want.sent, i)
		assert.Equal(t, want.sent == "", text == "", text)
	}
}

func TestErrorsOfTwoWatchersGoWithOnePrompt(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	labelled := func(label, text string) string {
		return label + strings.ReplaceAll(text, "\n", "\n"+label) + "\n"
	}

	w.show(labelled("[api] ", runStarts+runFails("one")) + labelled("[web] ", runStarts+runFails("two")))

	assert.Regexp(t, "(?s)TS1: one.*TS1: two", ed.prompt().Text)
}

func TestErrorsThatAreFixedOrReadOrSilentGoWithNoPrompt(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one") + runStarts + runPasses)
	assert.Empty(t, ed.prompt().Attachments, "fixed")

	w.show(runStarts + runFails("two"))
	ed.Do("tools/call", P{"chatId": ed.Chat, "name": "process_output", "arguments": P{"process_id": w.id}})
	assert.Empty(t, ed.prompt().Attachments, "read")

	silent := ed.StartInBackground("echo 'a.ts:1:7: error: one'; sleep 60", P{"delivery": "silent"})
	require.Len(t, ed.AwaitOutput(silent.ID, "one").Task.Problems, 1)
	assert.Empty(t, ed.prompt().Attachments, "silent")
}

func TestFailedRunWithoutAPlaceGoesWithAPrompt(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)

	assert.Equal(t, "failed", w.show("Error: listen EADDRINUSE\nFailed running 'app.js'\n").LastRun)

	assert.Contains(t, ed.prompt().Text, "EADDRINUSE")

	w.show("Restarting 'app.js'\nError: listen EADDRINUSE\nFailed running 'app.js'\n")
	assert.Empty(t, ed.prompt().Attachments)
	w.show("Restarting 'app.js'\nError: listen EACCES\nFailed running 'app.js'\n")
	assert.Contains(t, ed.prompt().Text, "EACCES")
}

func TestLeasedErrorsAreOfferedAgainOnlyAfterARelease(t *testing.T) {
	ed := newEditor(t)
	startWatcher(ed).show(runFails("one"))

	first := ed.Prepare(P{"lease": true})
	assert.Empty(t, ed.prompt().Attachments)
	ed.Do("attachments/release", P{"leaseId": first.LeaseID})

	assert.Contains(t, ed.prompt().Text, "TS1: one")
}

func TestWatcherThatEndsBeforeTheCommitStillHasItsEndDelivered(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one"))
	prepared := ed.Prepare(P{"lease": true})
	ed.write("end", "")
	ed.AwaitFinishedChip(w.id)

	ed.Do("attachments/commit", P{"chatId": ed.Chat, "leaseId": prepared.LeaseID})

	attachments := ed.prompt().Attachments
	require.Len(t, attachments, 1)
	assert.Equal(t, "goodbye", attachments[0].Output)
}

func TestWaitForTheNextRunDoesNotMatchTheOneBefore(t *testing.T) {
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one") + runStarts)

	wait := ed.Send("tools/call", P{"chatId": ed.Chat, "name": "process_output", "arguments": P{"process_id": w.id, "until": `Found \d`, "wait_timeout": "50s"}})
	w.show("still compiling\n")
	require.False(t, wait.Answered())
	w.print(runPasses)

	assert.Contains(t, editortest.Result[wire.CallResult](wait).Text, "Found 0 errors")
}

func TestWaitMatchesTheLatestRunIfNoOtherStarts(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	w := startWatcher(ed)
	w.show(runFails("one"))

	call := ed.Send("task/output", P{"taskId": w.id, "until": `Found \d`, "waitMs": 10 * long})

	assert.Contains(t, editortest.Result[wire.Report](call).Output, "Found 1 error")
}

func TestSuccessIsCutInOnePlaceUnlessItHidesErrors(t *testing.T) {
	ed := newEditor(t)
	var source strings.Builder
	for i := range 600 {
		fmt.Fprintf(&source, "func f%d() error {\n\treturn errors.New(\"error: no %d\")\n}\n\n", i, i)
	}
	ed.write("a.go", source.String())

	assert.Equal(t, 1, strings.Count(ed.Run("cat a.go", P{"maxBytes": 4096}).Output, "omitted ...]"))
	ed.Finish("cat a.go")
	assert.Equal(t, 1, strings.Count(ed.Prepare(P{"maxBytes": 4096}).Text, "omitted ...]"))
	assert.Contains(t, ed.Run("(seq 9000; echo 'a.go:3:1: error: oops'; seq 9000; exit 1) | cat", P{"maxBytes": 4096}).Output, "oops")
}
