package problems_test

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/problems"
)

// A recording is a failing run, with the places of its failures.
type recording struct {
	name, dir, text string
	places          []string
	files           fstest.MapFS
}

var mentionedPath = regexp.MustCompile(`[\w./+-]*/[\w.+-]+\.[a-z]\w*`)

// readRecordings makes up each run's files: those of its failures, and every other that it mentions.
func readRecordings(t testing.TB) (recordings []recording) {
	table, err := os.ReadFile("testdata/places.txt")
	require.NoError(t, err)
	for row := range strings.Lines(string(table)) {
		fields := strings.Fields(row)
		if fields[0] == "#" {
			continue
		}
		text, err := os.ReadFile("../digest/testdata/runs/" + fields[0] + ".txt")
		require.NoError(t, err)
		r := recording{name: fields[0], dir: fields[1], text: string(text), places: fields[2:], files: fstest.MapFS{}}
		for _, name := range slices.Concat(r.places, mentionedPath.FindAllString(r.text, -1)) {
			name, _, _ = strings.Cut(name, ":")
			if !path.IsAbs(name) {
				name = path.Join(r.dir, name)
			}
			r.files[path.Clean(name)[1:]] = &fstest.MapFile{}
		}
		recordings = append(recordings, r)
	}
	return recordings
}

func numbered(text string) (lines []problems.Line) {
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, problems.Line{Number: len(lines) + 1, Text: line})
	}
	return lines
}

func (r recording) errors(state problems.State) (places []string) {
	for _, p := range problems.Find(r.files, problems.Command{Dir: r.dir, State: state}, numbered(r.text)) {
		if p.Severity == problems.Error {
			places = append(places, fmt.Sprintf("%s:%d", strings.TrimPrefix(p.Path, r.dir+"/"), p.Line))
		}
	}
	return places
}

func TestRecordedFailuresGiveTheirPlaces(t *testing.T) {
	var failures int
	var missed, others []string
	for _, r := range readRecordings(t) {
		found := r.errors(problems.Failed)
		failures += len(r.places)
		for _, place := range r.places {
			if !slices.Contains(found, place) {
				missed = append(missed, r.name+" "+place)
			}
		}
		for _, place := range found {
			if !slices.Contains(r.places, place) {
				others = append(others, r.name+" "+place)
			}
		}
	}
	t.Logf("%d of %d failures give their place; missed: %q; %d errors elsewhere: %q", failures-len(missed), failures, missed, len(others), others)
	assert.LessOrEqual(t, len(missed), failures/10)
	assert.LessOrEqual(t, len(others), failures/10)
}

// The recorded runs log errors in passing steps too, and none of that counts after an exit with 0.
func TestSuccessHasNoErrors(t *testing.T) {
	for _, r := range readRecordings(t) {
		assert.Empty(t, r.errors(problems.Succeeded), r.name)
	}
}

func BenchmarkFind(b *testing.B) {
	recordings, size := readRecordings(b), 0
	for _, r := range recordings {
		size += len(r.text)
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, r := range recordings {
			r.errors(problems.Failed)
		}
	}
}
