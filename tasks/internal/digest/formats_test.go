package digest_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var factMark = regexp.MustCompile(`«(.*?)»`)

// readFormats returns failures that were written in the style of more tools than were recorded.
func readFormats(t *testing.T) (runs []run) {
	data, err := os.ReadFile("testdata/formats.txt")
	require.NoError(t, err)
	for _, part := range strings.Split(string(data), "@@@ ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		r := run{name: name, text: factMark.ReplaceAllString(text, "$1")}
		for _, match := range factMark.FindAllStringSubmatch(text, -1) {
			r.facts = append(r.facts, match[1])
		}
		runs = append(runs, r)
	}
	return runs
}

// noises are full of words that announce no failure. Each takes a name and a number.
var noises = map[string][]string{
	"tests": {
		"  ✓ %s reports an error when the lookup fails (%d ms)", "test %s::rejects_invalid_input_%d ... ok",
		"%s: %d passed, 0 failed, 0 errors", "  %s raises an exception on missing key %d",
	},
	"warnings": {
		"lib/%s/errors.c:%d:9: warning: unused variable 'error' cannot be read [-Wunused]",
		"   12 |     int error = fail_%s(%d); /* error: ignored */", "      |         ^~~~~%.0[1]s",
		"cc -Werror=format -c lib/%s/failover.c -o out/%d.o",
	},
	"logs": {
		"2026-01-05 10:00:00 INFO  %s: could not reuse connection %d, opening another", "2026-01-05 10:00:01 WARN  %s: attempt %d failed, will retry",
		`{"level":"info","service":"%s","ms":%d,"error":null}`, "2026-01-05 10:00:02 ERROR %s: metrics push %d timed out",
	},
}

func noise(formats []string, from int) string {
	var text strings.Builder
	for i := from; i < from+60; i++ {
		for _, format := range formats {
			fmt.Fprintf(&text, format+"\n", string([]byte{'a' + byte(i%26), 'o', 'b' + byte(i/26), 'e'}), i)
		}
	}
	return text.String()
}

func TestDigestKeepsThreeKindsOfFailureAtOnceInMisleadingNoise(t *testing.T) {
	runs := readFormats(t)
	for name, formats := range noises {
		var digest score
		for i := range runs {
			three := []run{runs[i], runs[(i+7)%len(runs)], runs[(i+16)%len(runs)]}
			text := noise(formats, 0)
			for k, r := range three {
				text += r.text + noise(formats, 60*(k+1))
			}
			got := digestOf(t, text)
			for _, r := range three {
				digest.add(r, got)
			}
		}
		t.Logf("among %s: %s", name, &digest)
		assert.GreaterOrEqual(t, digest.percent(), 95.0, "lost among %s:\n%s", name, strings.Join(digest.lost, "\n"))
	}
}
