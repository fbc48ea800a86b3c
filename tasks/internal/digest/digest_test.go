package digest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/tasks/internal/digest"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

func digestOf(t *testing.T, texts ...string) string {
	return logged(t, "", texts...).Digest(linelog.Cursor{}, 4096).Text
}

// name returns a made-up word that differs for each number.
func name(n int) string {
	word := []byte{'k'}
	for ; n > 0; n /= 16 {
		word = append(word, "bdgh"[n%4], "aiou"[n/4%4])
	}
	return string(word)
}

// repeat formats a name and a number n times.
func repeat(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, name(i), i)
	}
	return text.String()
}

func TestEachOfManyFailuresKeepsItsNameMessageAndPlace(t *testing.T) {
	passing := repeat("=== RUN   Test%[1]s\n--- PASS: Test%[1]s (0.%02[2]ds)\n", 50)
	for style, format := range map[string]string{
		"before": "    «%[1]s_test.go:%[2]d»: «%[1]s() = 1, want 2»\n--- FAIL: «TestBroken%[1]s» (0.00s)\n",
		"after":  "FAIL: «test_%[1]s»\nTraceback (most recent call last):\n  File «\"%[1]s.py\", line %[2]d», in test\n    check()\n«AssertionError: %[1]s != %[2]d»\n",
		"below":  "error[E0425]: «cannot find value `%[1]s`»\n --> «src/%[1]s.rs:%[2]d:5»\n  |\n%[2]d |     %[1]s\n  |     ^^^^ not found in this scope\n\n",
	} {
		text, facts := passing, []string{}
		for i := range 12 {
			failure := fmt.Sprintf(format, name(i+100), i+1)
			text += factMark.ReplaceAllString(failure, "$1") + passing
			for _, match := range factMark.FindAllStringSubmatch(failure, -1) {
				facts = append(facts, match[1])
			}
		}
		var kept score
		kept.add(run{name: style, facts: facts}, digestOf(t, text))
		assert.Empty(t, kept.lost)
	}
}

func TestRepeatsCollapse(t *testing.T) {
	retries := strings.Repeat("error: connection refused\n", 5000)

	assert.Equal(t, `start
error: connection refused
[... lines 3-5001 omitted ...]
fatal: giving up
error: connection refused
[... lines 5004-10001 omitted ...]
error: connection refused
end`, digestOf(t, "start\n", retries, "fatal: giving up\n", retries, "end"))
}

func TestIndexKeepsARareFailureAmongMegabytesOfOthers(t *testing.T) {
	editortest.Slow(t)
	const failure = "src/db.c:7:1: error: the schema is newer than this program\n"
	for _, format := range []string{
		"error: request %[2]d was refused\n",
		"ERROR could not reach %s on try %d\n",
		"%s failed to answer %d\n",
		"src/%s.c:%d:1: warning: cannot inline\n",
	} {
		flood := repeat(format, 50000)

		assert.Contains(t, digestOf(t, flood, failure, flood), failure, format)
	}
}

func TestIndexStaysBounded(t *testing.T) {
	var index digest.Index
	index.Add(1, []byte(repeat("%s: error %d"+strings.Repeat(" and so on", 100)+"\n", 5000)))

	size := 0
	for _, chunk := range index.Snapshot()() {
		size += len(chunk.Text)
	}
	assert.Positive(t, size)
	assert.Less(t, size, 256<<10)
}

func TestHugeFailureLineKeepsBothEnds(t *testing.T) {
	got := digestOf(t, repeat("step %s %d\n", 500), "error: expected ", strings.Repeat("é", 3<<20), " at a.js:3\n", repeat("step %s %d\n", 500))

	assert.Regexp(t, `\nerror: expected é+\[\.\.\. 62\d{5} bytes cut \.\.\.\]é+ at a\.js:3\n`, got)
}

func TestFirstAndLastTextAreKeptBehindBlankLines(t *testing.T) {
	blanks := strings.Repeat("\n", 100)

	got := digestOf(t, blanks, "opening\n", repeat("fatal: %s lost %d\n", 1000), "closing\n", blanks)

	assert.Contains(t, got, "\nopening\n")
	assert.Contains(t, got, "\nclosing\n")
}
