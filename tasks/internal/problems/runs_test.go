package problems_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/problems"
)

// The recordings are of TypeScript 5.9, Vitest 4, Jest, Vite 8 and Node.js 20, with
// neutral paths. At each mark a file was saved: broken, broken otherwise, and fixed.
func TestEachRunOfARealWatcherReplacesTheLast(t *testing.T) {
	files := project("src/a.ts", "sum.js", "sum.test.js", "main.ts", "app.js", "node_modules/vite/dist/node/chunks/node.js")
	for tool, want := range map[string][4]string{
		"tsc":    {"", "error src/a.ts:1:14", "error src/a.ts:2:1", ""},
		"vitest": {"", "error sum.test.js:4:19", "error sum.js:1:29", ""},
		"jest":   {"", "error sum.test.js:3:19", "error sum.js:1:24", ""},
		"vite":   {"", "error main.ts:1:14", "error main.ts:1:7", ""},
		"node":   {"", "error app.js:2:1", "error app.js:2:0", ""},
	} {
		recorded, err := os.ReadFile("testdata/watchers/" + tool + ".txt")
		require.NoError(t, err)
		var text string
		var got [4]string
		for i, run := range strings.Split(string(recorded), "@@@ saved\n") {
			text += run
			lines := numbered(text)
			lines = lines[max(0, problems.LatestRun(lines).First-1):]
			got[i] = strings.Join(positions(problems.Find(files, problems.Command{Dir: dir}, lines)), "; ")
		}
		assert.Equal(t, want, got, tool)
	}
}

func TestLatestRun(t *testing.T) {
	for text, want := range map[string]int{
		"a\n[nodemon] restarting due to changes...\n[nodemon] starting `node a.js`":      2,
		"a\nWARNING:  WatchFiles detected changes in 'main.py'. Reloading...":            2,
		"a\n/srv/app/views.py changed, reloading.":                                       2,
		"a\nwebpack compiled with 1 error in 9 ms\nwebpack compiled successfully in 9ms": 3,
		"a\ncompiled with 1 error\nWatching for changes":                                 0,
		"a\nerror: restarting the pool failed":                                           0,
		"a\n  ✓ keeps the cart of a user after restarting":                               0,
	} {
		assert.Equal(t, want, problems.LatestRun(numbered(text)).First, text)
	}
}

func TestRealWatchersSayHowEachRunWent(t *testing.T) {
	for tool, want := range map[string][]string{
		"tsc":    {"passed", "failed", "failed", "passed"},
		"vitest": {"passed", "failed", "failed", "passed"},
		"jest":   {"passed", "failed", "failed", "passed"},
		"node":   {"", "failed", "failed", ""},
	} {
		recorded, err := os.ReadFile("testdata/watchers/" + tool + ".txt")
		require.NoError(t, err)
		var text string
		var got []string
		for part := range strings.SplitSeq(string(recorded), "@@@ saved\n") {
			text += part
			switch run := problems.LatestRun(numbered(text)); {
			case run.Ended && run.Failure.Number != 0:
				got = append(got, "failed")
			case run.Ended && run.Success.Number != 0:
				got = append(got, "passed")
			default:
				got = append(got, "")
			}
		}
		assert.Equal(t, want, got, tool)
	}
}
