package digest_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/tasks/internal/digest"
)

var gapMarker = regexp.MustCompile(`(?m)^\[\.\.\. lines (\d+)-(\d+) omitted \.\.\.\]$`)

func endsOf(text string, maxBytes int) string {
	c := digest.NewCollector(digest.Range{First: 1, Last: strings.Count(text, "\n")}, digest.Reach(maxBytes, int64(len(text))))
	c.Add(1, []byte(text))
	return c.Excerpt(nil).Ends(maxBytes).Text
}

// oddLines returns lines that have nothing in common, as a table of features has.
func oddLines(from, n int) string {
	var text strings.Builder
	for i := from; i < from+n; i++ {
		text.WriteString("+" + name(4*i) + "   -" + name(4*i+1) + "   +" + name(4*i+2) + "   -" + name(4*i+3) + "\n")
	}
	return text.String()
}

func TestEndHasAFairShareBesideOddLines(t *testing.T) {
	failure := "These links lead nowhere:\n" + repeat("  https://example.com/%s/%d\n", 60)

	assert.Contains(t, digestOf(t, oddLines(0, 300), repeat("checked %s %d\n", 2000), failure, "Done."), failure)
}

func TestOddLineIsKeptInRoutineOutput(t *testing.T) {
	const odd = "The ledger is 3 cents short of the bank's statement\n"
	routine := repeat("imported %s, row %d\n", 2000)

	assert.Contains(t, digestOf(t, routine, odd, routine), odd)
}

func TestVerdictIsKeptAmongExpectedExceptions(t *testing.T) {
	expected := repeat("[info] - survives a lost peer %[2]d\nnet.%[1]sException: the peer %[1]s has gone\n\tat net.Peer.%[1]s(Peer.scala:%[2]d)\n", 500)
	for _, verdict := range []string{"[info] - keeps the order of replies *** FAILED ***\n", "The command \"make lint\" exited with 1.\n"} {
		assert.Contains(t, digestOf(t, expected, verdict, expected), verdict)
	}
}

func TestWarningsAreKeptWhenNothingElseFailed(t *testing.T) {
	checked := repeat("checking src/%s/part%d.js\n", 1000)
	for _, warnings := range []string{
		repeat("src/%[1]s.js:1%[2]d:7: warning: '%[1]s' is never used\n", 12),
		repeat("/app/src/%[1]s.js\n  1%[2]d:7  warning  '%[1]s' is never used  no-unused-vars\n\n", 12),
	} {
		got := digestOf(t, checked, warnings, checked, "make: *** [lint] Error 1\n")

		for line := range strings.Lines(warnings) {
			assert.Contains(t, got, line)
		}
	}
}

func TestSuccessHasOneGap(t *testing.T) {
	source := repeat("func %[1]s() error {\n\n\n\treturn errors.New(\"error: cannot reach %[2]d\")\n}\n", 600)
	for _, budget := range []int{128, 1000, 4096, 16384} {
		got := endsOf(source, budget)

		parts := gapMarker.Split(got, -1)
		if assert.Len(t, parts, 2) {
			assert.True(t, strings.HasPrefix(source, parts[0]))
			assert.True(t, strings.HasSuffix(source, parts[1]+"\n"))
			assert.InDelta(t, len(parts[0]), len(parts[1]), 100)
		}
		assert.LessOrEqual(t, len(got), budget)
		assert.Greater(t, len(got), budget-100)
	}
}

func TestSuccessKeepsBothEndsOfHugeLines(t *testing.T) {
	got := endsOf("first"+strings.Repeat("é", 50000)+"last\n", 4096)

	assert.Regexp(t, `^firsté{900,}\[\.\.\. \d+ bytes cut \.\.\.\]é{900,}last$`, got)
}

func TestNoGapStandsForOneLine(t *testing.T) {
	for _, r := range readRuns(t) {
		for _, gap := range gapMarker.FindAllStringSubmatch(digestOf(t, r.text), -1) {
			assert.NotEqual(t, gap[1], gap[2], r.name)
		}
	}
}
