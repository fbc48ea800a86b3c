package digest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// The tests of package server try real Git, npm, diff and grep.
func TestCutListingNamesEachOfItsParts(t *testing.T) {
	for kind, c := range map[string]struct{ heading, entry string }{
		"git diff":   {"diff --git a/%[1]s.go b/%[1]s.go\n", "+\t%s(%d)\n"},
		"diff -u":    {"--- old/%[1]s\n+++ new/%[1]s\n", "+%s %d\n"},
		"git log":    {"\ncommit 3f68c9b1d0a24c7e\nAuthor: A <a@example.com>\n\n    Fix %s\n", " %s.go | %d +-\n"},
		"cargo tree": {"├── %s v1.0.0\n", "│   ├── %s v0.%d.0\n"},
		"Maven":      {"[INFO] +- org.acme:%s:jar:1.0\n", "[INFO] |  +- org.acme:%s:jar:0.%d\n"},
		"pipdeptree": {"%s==1.0\n", "├── %s [installed: 0.%d]\n"},
		"head":       {"\n==> %s.txt <==\n", "%s %d\n"},
		"ls -R":      {"\n./%s:\n", "%s%d.c\n"},
		"ripgrep":    {"\nsrc/%s.c\n", "%[2]d:\t%[1]s();\n"},
		"grep":       {"src/%s.c:1:main\n", "src/PART.c:%[2]d:\t%[1]s();\n"},
		"find":       {"./src/%s\n", "./src/PART/%s/%d.c\n"},
	} {
		for _, entries := range []int{200, 12000} { // the second is longer than a digest reads of other texts
			var text strings.Builder
			parts := make([]string, 20)
			for i := range parts {
				parts[i] = "part" + name(i+100)
				fmt.Fprintf(&text, c.heading, parts[i])
				text.WriteString(strings.ReplaceAll(repeat(c.entry, entries), "PART", parts[i]))
			}

			got := logged(t, t.TempDir(), text.String()).Ends(linelog.Cursor{}, 4096).Text

			assert.LessOrEqual(t, len(got), 4096)
			for _, part := range parts {
				require.Contains(t, got, part, "%s with %d entries", kind, entries)
			}
			if kind != "git diff" && kind != "cargo tree" {
				break
			}
		}
	}
}

// The recording is of Vitest 4 with 24 failures, each followed by a ruler of 350 bytes.
func TestRulersAndGapsTakeLittleOfADigest(t *testing.T) {
	text, err := os.ReadFile("testdata/vitest-rulers.txt")
	require.NoError(t, err)

	got := logged(t, "", string(text)).Digest(linelog.Cursor{}, 8192).Text

	assert.Contains(t, got, "\n⎯⎯⎯ Failed Tests 24 ⎯⎯⎯\n")
	assert.Equal(t, 24, strings.Count(got, " FAIL "))
	waste := len("⎯")*strings.Count(got, "⎯") + len(strings.Join(gapMarker.FindAllString(got, -1), "\n"))
	assert.Less(t, waste, len(got)/8)
}

func TestFailuresThatAreAlikeAreAllKeptIfTheyFit(t *testing.T) {
	for _, c := range []struct{ routine, failure string }{
		{`{"level":"info","msg":"request %d handled","path":"/api/items"}`, `{"level":"error","msg":"request %d timed out","path":"/api/items"}`},
		{`{"id":%d,"status":"ok"}`, `{"id":%d,"status":"failed"}`},
	} {
		var text strings.Builder
		var failures []string
		for i := range 3000 {
			line := fmt.Sprintf(c.routine, i)
			if i%100 == 50 {
				line = fmt.Sprintf(c.failure, i)
				failures = append(failures, line)
			}
			text.WriteString(line + "\n")
		}

		got := logged(t, "", text.String()).Digest(linelog.Cursor{}, 8500).Text

		assert.Subset(t, strings.Split(got, "\n"), failures)
	}
}
