package problems_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/tasks/internal/problems"
)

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
		var text string
		var got []string
		for _, part := range recordedRuns(t, tool) {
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
