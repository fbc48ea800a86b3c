//go:build unix

package server_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/wire"
)

const compilerFails = `echo 'a.c:9:1: warning: unused'; echo 'a.c:3:5: error: no such name'; exit 1`

var withDiagnostics = P{"diagnostics": true}

// diagnostics returns the messages that the editor shows, by the names of their files.
func (ed *editor) diagnostics() map[string][]string {
	ed.Tasks() // news comes before a reply
	shown := map[string][]string{}
	for _, file := range editortest.Notifications[wire.FileDiagnostics](ed.Editor, "textDocument/publishDiagnostics") {
		location, err := url.Parse(file.URI)
		require.NoError(ed.t, err)
		name := strings.TrimPrefix(location.Path, ed.workspace+"/")
		delete(shown, name)
		for _, d := range file.Diagnostics {
			shown[name] = append(shown[name], d.Message)
		}
	}
	return shown
}

func TestFailureHasItsProblemsWithItsResult(t *testing.T) {
	ed := newEditor(t)
	ed.write("a.c", "")

	task, chip := ed.Run(compilerFails).Task, ed.Finish(compilerFails)

	assert.Equal(t, []wire.Problem{
		{Path: ed.path("a.c"), Line: 3, Column: 5, Severity: "error", Message: "no such name"},
		{Path: ed.path("a.c"), Line: 9, Column: 1, Severity: "warning", Message: "unused"},
	}, task.Problems)
	assert.Equal(t, wire.ProblemCounts{Errors: 1, Warnings: 1}, chip.Problems)
	assert.Empty(t, ed.diagnostics(), "it did not ask for them")
}

func TestProblemIsMaskedAndFollowsCd(t *testing.T) {
	ed := newEditor(t, P{"env": P{"API_TOKEN": "k8Zq1vPw93xLr0Tb"}})
	ed.write("lib/a.c", "")
	ed.write("a.c", "")

	task := ed.Run(`cd lib; echo "a.c:1: error: bad $API_TOKEN"; echo 'gone.c:1:1: error: x'; exit 1`).Task

	require.Len(t, task.Problems, 1)
	assert.Equal(t, ed.path("lib/a.c"), task.Problems[0].Path)
	assert.NotContains(t, task.Problems[0].Message, "k8Zq1")
}

func TestProblemIsFoundInTheMiddleOfLongOutput(t *testing.T) {
	editortest.Slow(t)
	ed := newEditor(t)
	ed.write("a.c", "")

	task := ed.Run(`seq 200000; echo 'a.c:3:5: error: no such name'; seq 200000; exit 1`).Task

	assert.Len(t, task.Problems, 1)
}

func TestCommandThatRunsOnceKeepsErrorsFromBeforeARestart(t *testing.T) {
	ed := newEditor(t)
	ed.write("a.c", "")

	for _, rest := range []string{`printf '\033[2J'; echo Restarting the database`, `echo compiled with 1 error; echo compiled successfully`} {
		assert.Len(t, ed.Run("echo 'a.c:3:5: error: no such name'; "+rest+"; exit 1").Task.Problems, 1, rest)
	}
}

func TestDiagnosticsHaveTheFormOfLSP(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	ed.write("a ü#.c", "")

	ed.Run(`echo 'a ü#.c:3:5: error: one'; echo 'a ü#.c:9: warning: two'; exit 1`)

	file := editortest.AwaitNotification(ed.Editor, "textDocument/publishDiagnostics", func(wire.FileDiagnostics) bool { return true })
	assert.True(t, strings.HasSuffix(file.URI, "/a%20%C3%BC%23.c"), file.URI)
	column := wire.Position{Line: 2, Character: 4}
	assert.Equal(t, []wire.Diagnostic{
		{Range: wire.Range{Start: column, End: column}, Severity: 1, Source: "chipd", Message: "one"},
		{Range: wire.Range{Start: wire.Position{Line: 8}, End: wire.Position{Line: 8, Character: 10_000}}, Severity: 2, Source: "chipd", Message: "two"},
	}, file.Diagnostics)
}

func TestDiagnosticsLastUntilTheCommandRunsAgainThere(t *testing.T) {
	const build = "cat errors; test ! -s errors"
	ed := newEditor(t, withDiagnostics)
	ed.write("a.c", "")
	ed.write("errors", "a.c:1:1: error: one\n")
	ed.Commit(ed.Finish(build).TaskID)
	ed.Run("echo 'a.c:2:1: error: two'; exit 1")
	ed.Run(build, P{"cwd": t.TempDir()})
	assert.Equal(t, map[string][]string{"a.c": {"one", "two"}}, ed.diagnostics())

	ed.write("errors", "")
	ed.Run(build, P{"chatId": "other"})
	ed.Do("chat/close", P{"chatId": "other"})

	assert.Equal(t, map[string][]string{"a.c": {"two"}}, ed.diagnostics())
	assert.Len(t, ed.Tasks()[0].Problems, 1, "the task keeps what it printed")
}

// awaitNoDiagnostics waits until the file's have been taken back.
func (ed *editor) awaitNoDiagnostics(name string) {
	ed.Await("the end of the diagnostics of "+name, func(m editortest.Message) bool {
		return m.Method == "textDocument/publishDiagnostics" && strings.Contains(string(m.Params), name+`","diagnostics":[]`)
	})
}

func TestDiagnosticsGoWhenTheirFileChanges(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	for _, name := range []string{"a.c", "b.c", "c.c"} {
		ed.write(name, "")
	}
	ed.Finish("for f in ?.c; do echo $f:1:1: error: one; done; exit 1")
	require.Len(t, ed.diagnostics(), 3)

	ed.write("a.c", "fixed")
	ed.awaitNoDiagnostics("a.c")
	assert.Equal(t, map[string][]string{"b.c": {"one"}, "c.c": {"one"}}, ed.diagnostics())

	ed = ed.restarted(withDiagnostics)
	require.NotEmpty(t, ed.diagnostics())
	ed.Run("rm b.c")
	ed.awaitNoDiagnostics("b.c")
	assert.Equal(t, map[string][]string{"c.c": {"one"}}, ed.diagnostics())
	assert.Len(t, ed.Tasks()[0].Problems, 3, "the task keeps what it printed")
}

func TestDiagnosticsGoWhenTheirCommandPassesAfterAFixElsewhere(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	ed.write("a.c", "")
	ed.write("build", "cat errors; test ! -s errors")
	ed.write("errors", "a.c:1:1: error: one\n")
	ed.Run("sh build")

	ed.Run("false && sh build")
	ed.Run("mkdir sub; cd sub; touch build && sh build")
	ed.Run("echo sh build")
	require.Len(t, ed.diagnostics(), 1)

	ed.Run(": >errors && sh build")
	ed.awaitNoDiagnostics("a.c")
}

func TestDiagnosticsGoWithACancelledWatcher(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	w := startWatcher(ed)
	w.show(runFails("one"))
	require.Len(t, ed.diagnostics(), 1)

	ed.Cancel(w.id)

	assert.Empty(t, ed.diagnostics())
}

func TestDiagnosticsGoWithADismissalOrTheirChat(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	ed.write("a.c", "")
	ed.write("b.c", "")
	chip := ed.Finish(compilerFails)
	ed.Run("echo 'b.c:2:1: error: two'; exit 1")

	ed.Do("chips/dismiss", P{"taskId": chip.TaskID})
	assert.Equal(t, map[string][]string{"b.c": {"two"}}, ed.diagnostics())

	ed.Do("chat/close", P{"chatId": ed.Chat})
	assert.Empty(t, ed.diagnostics())
}

func TestLeftoverIsNoSecondRunOfItsCommand(t *testing.T) {
	ed := newEditor(t, withDiagnostics)
	ed.write("a.c", "")
	require.NotEmpty(t, ed.Run("sleep 60 & "+compilerFails).Task.LeftoverTaskID)

	assert.Len(t, ed.restarted(withDiagnostics).diagnostics()["a.c"], 2)
}

func TestProblemsAndTheirEndOutlastARestart(t *testing.T) {
	ed := newEditor(t)
	ed.write("a.c", "")
	ed.write("b.c", "")
	ed.Finish(compilerFails)
	ed.Do("chips/dismiss", P{"taskId": ed.Finish("echo 'b.c:2:1: error: two'; exit 1").TaskID})
	tasks, chips := ed.Tasks(), ed.Chips()

	ed = ed.restarted(withDiagnostics)

	assert.Equal(t, chips, ed.Chips())
	assert.Equal(t, tasks, ed.Tasks())
	assert.Equal(t, map[string][]string{"a.c": {"no such name", "unused"}}, ed.diagnostics())
}

func TestStoredDiagnosticsDoNotComeBackAfterALaterRun(t *testing.T) {
	const build = "cat errors; test ! -s errors"
	ed := newEditor(t)
	ed.write("a.c", "")
	ed.write("errors", "a.c:1:1: error: one\n")
	ed.Finish(build)
	ed = ed.restarted(withDiagnostics)
	ed.write("errors", "")

	ed.Run(build, P{"chatId": "other"})

	assert.Len(t, ed.Chips(), 1)
	assert.Empty(t, ed.diagnostics())
}

func TestNewClientOfAHostGetsTheDiagnosticsThatStand(t *testing.T) {
	host := newSite(t, true)
	host.write("a.c", "")
	host.editor().Run(compilerFails)

	assert.Len(t, host.editor(withDiagnostics).diagnostics()["a.c"], 2)
}
