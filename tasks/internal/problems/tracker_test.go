package problems_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/problems"
)

var watchedFiles = project("src/a.ts", "sum.js", "sum.test.js", "main.ts", "app.js", "node_modules/vite/dist/node/chunks/node.js")

// recordedRuns returns the output of a watcher's start, and of three saves: broken, broken otherwise, and fixed.
// The recordings are of TypeScript 5.9, Vitest 4, Jest, Vite 8 and Node.js 20, with neutral paths.
func recordedRuns(t *testing.T, tool string) []string {
	recorded, err := os.ReadFile("testdata/watchers/" + tool + ".txt")
	require.NoError(t, err)
	return strings.Split(string(recorded), "@@@ saved\n")
}

// A watched command gets its output piece by piece.
type watched struct {
	problems.Tracker
	text string
}

// print returns the positions of the problems afterwards.
func (w *watched) print(text string) string {
	w.text += text
	lines := numbered(strings.TrimSuffix(w.text, "\n"))
	w.Update(problems.Output{Lines: func(from int) []problems.Line { return problems.LinesFrom(lines, from) }},
		func(lines []problems.Line) []problems.Problem {
			return problems.Find(watchedFiles, problems.Command{Dir: dir}, lines)
		})
	return strings.Join(positions(w.Problems()), "; ")
}

// interleaved puts a label before each line of two texts, and takes them by turns.
func interleaved(labels [2]string, texts ...string) (mixed string) {
	for texts[0] != "" || texts[1] != "" {
		for i := range texts {
			if line, rest, ok := strings.Cut(texts[i], "\n"); ok {
				mixed, texts[i] = mixed+strings.TrimSpace(labels[i]+line)+"\n", rest
			}
		}
	}
	return mixed
}

func TestEachRunOfARealWatcherReplacesTheLast(t *testing.T) {
	for tool, want := range map[string][]string{
		"tsc":    {"", "error src/a.ts:1:14", "error src/a.ts:2:1", ""},
		"vitest": {"", "error sum.test.js:4:19", "error sum.js:1:29", ""},
		"jest":   {"", "error sum.test.js:3:19", "error sum.js:1:24", ""},
		"vite":   {"", "error main.ts:1:14", "error main.ts:1:7", ""},
		"node":   {"", "error app.js:2:1", "error app.js:2:0", ""},
	} {
		var w watched
		for i, run := range recordedRuns(t, tool) {
			assert.Equal(t, want[i], w.print(run), "%s, run %d", tool, i)
		}
	}
}

func TestErrorOfARealWatcherIsNewOnlyOnce(t *testing.T) {
	for _, tool := range []string{"tsc", "vitest", "jest", "vite", "node"} {
		var w watched
		runs := recordedRuns(t, tool)
		w.print(runs[0] + runs[1])
		told := w.Failures()[0].Newest

		for line := range strings.Lines(runs[1] + runs[1]) {
			w.print(line)
		}
		assert.Equal(t, told, w.Failures()[0].Newest, tool)

		w.print(runs[2])
		assert.Greater(t, w.Failures()[0].Newest.Number, w.Status().First, tool)
	}
}

func TestEachLabelledProgramHasItsOwnRuns(t *testing.T) {
	tsc, vitest := recordedRuns(t, "tsc"), recordedRuns(t, "vitest")
	for _, labels := range [][2]string{
		{"[0] ", "[1] "},
		{"[watch:types] ", "[watch:test ] "},
		{"types-1  | ", "test-1   | "},
		{"12:00:01 types.1 | ", "12:00:02 test.1  | "},
		{"@shop/web:dev: ", "@shop/web:test: "},
		{"apps/web dev: ", "apps/api dev: "},
	} {
		var w watched
		assert.Empty(t, w.print("> shop@1.0.0 dev\n\n"+interleaved(labels, tsc[0], vitest[0])), labels)
		assert.Equal(t, "error src/a.ts:1:14; error sum.test.js:4:19", w.print(interleaved(labels, tsc[1], vitest[1])), labels)
		assert.Equal(t, "error src/a.ts:1:14", w.print(interleaved(labels, "", vitest[3])), labels)
		assert.True(t, w.Status().Failed, labels)
		assert.Empty(t, w.print(interleaved(labels, tsc[3], "")), labels)
		assert.True(t, w.Status().Passed, labels)
	}
}

func TestMixedLinesOfACommandThatRunsOnceAreReadApart(t *testing.T) {
	text := interleaved([2]string{"[0] ", "[1] "}, recordedRuns(t, "node")[1], recordedRuns(t, "jest")[1])

	assert.Equal(t, []string{"error app.js:2:1", "error sum.test.js:3:19"}, positions(find(watchedFiles, "", problems.Failed, text)))
}

func TestTagsInOneProgramsLogAreNoLabels(t *testing.T) {
	var w watched
	require.NotEmpty(t, w.print("[nodemon] starting\n[db] connected\n[INFO]\n[http] Error: no cart\n    at app.js:2:1\n[nodemon] app crashed - waiting for file changes\n"))

	assert.Empty(t, w.print("[nodemon] restarting due to changes...\n[db] connected\n"))
}
