package digest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

// A run is the output of a failing command, and the facts needed to fix it.
type run struct {
	name, text string
	facts      []string
}

func readRuns(t testing.TB) (runs []run) {
	paths, err := filepath.Glob("testdata/runs/*.facts")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(paths), 20)
	for _, path := range paths {
		facts, err := os.ReadFile(path)
		require.NoError(t, err)
		path = strings.TrimSuffix(path, ".facts")
		text, err := os.ReadFile(path + ".txt")
		require.NoError(t, err)
		runs = append(runs, run{filepath.Base(path), string(text), strings.FieldsFunc(string(facts), func(r rune) bool { return r == '\n' })})
	}
	return runs
}

// logged returns a view of the closed log of some texts.
func logged(t testing.TB, dir string, texts ...string) linelog.View {
	log := linelog.New(dir, func(err error) { t.Error(err) })
	for _, text := range texts {
		log.Append([]byte(text))
	}
	log.Close()
	return log.View(nil)
}

func headAndTail(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return text[:maxBytes/2] + text[len(text)-maxBytes/2:]
}

// A score counts the facts that some texts keep.
type score struct {
	facts int
	lost  []string
}

func (s *score) add(r run, text string) {
	s.facts += len(r.facts)
	for _, fact := range r.facts {
		if !strings.Contains(text, fact) {
			s.lost = append(s.lost, r.name+": "+fact)
		}
	}
}

func (s *score) percent() float64 { return 100 * float64(s.facts-len(s.lost)) / float64(s.facts) }

func (s *score) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.facts-len(s.lost), s.facts, s.percent())
}

func TestDigestKeepsTheFactsOfRecordedRuns(t *testing.T) {
	runs := readRuns(t)
	for _, budget := range []int{2048, 4096, 16384} {
		var digest, plain score
		for _, r := range runs {
			digest.add(r, logged(t, t.TempDir(), r.text).Digest(linelog.Cursor{}, budget).Text)
			plain.add(r, headAndTail(r.text, budget))
		}
		t.Logf("%d runs at %d bytes: digest %s, head and tail %s", len(runs), budget, &digest, &plain)
		if budget >= 4096 {
			assert.Empty(t, digest.lost)
		}
	}
}

// Here only the index can know of the run: the lines around it are dropped.
func TestDigestKeepsTheFactsOfRunsInAFlood(t *testing.T) {
	editortest.Slow(t)
	const format = "copied %s, block %d of the archive, to the staging area, and checked that its sum is the one in the manifest\n"
	before, after := repeat(format, 1500), repeat(format, 11000)
	var digest score
	for _, r := range readRuns(t) {
		digest.add(r, digestOf(t, before, r.text, "\n", after))
	}
	t.Logf("at 4096 bytes: digest %s", &digest)
	assert.GreaterOrEqual(t, digest.percent(), 95.0, "lost:\n%s", strings.Join(digest.lost, "\n"))
}
