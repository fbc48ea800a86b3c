package linelog_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/tasks/internal/linelog"
)

func TestDigestKeepsBothEndsAroundAHugeLine(t *testing.T) {
	log, _ := newLog(t)
	log.Append([]byte("FIRST\n" + strings.Repeat("x", 5*mib) + "\n"))
	log.Append(passes(0, 50000))
	log.Append([]byte("error: LAST"))
	log.Close()

	for _, budget := range []int{128, 1024, 16384} {
		d := log.View(nil).Digest(linelog.Cursor{}, budget)

		assert.LessOrEqual(t, len(d.Text), budget)
		assert.Regexp(t, `(?s)^FIRST\n.* omitted \.\.\.\]\n.*error: LAST$`, d.Text)
		assert.EqualValues(t, 6+5*mib+1+len(passes(0, 50000))+11, d.TotalBytes)
	}
}

func TestEndsStartAtTheCursorAndLeaveFailuresToADigest(t *testing.T) {
	log, _ := newLog(t)
	flood(log, 4)
	since := log.View(nil).End()
	log.Append([]byte("FIRST\n"))
	flood(log, 4)
	log.Append([]byte("error: MIDDLE\n"))
	flood(log, 4)
	view := log.View([]byte("LAST"))

	ends := view.Ends(since, 4096).Text

	assert.Regexp(t, `(?s)^FIRST\n.*LAST$`, ends)
	assert.Equal(t, 1, strings.Count(ends, " omitted ...]"))
	assert.Contains(t, view.Digest(since, 4096).Text, "error: MIDDLE")
}

func TestTextOfExactlyTheBudgetComesWhole(t *testing.T) {
	for _, budget := range []int{128, 256 << 10, mib} {
		log, _ := newLog(t)
		text := strings.Repeat("y\n", budget/2-1) + "yy"
		log.Append([]byte(text))

		assert.Equal(t, linelog.Digest{Text: text, TotalBytes: int64(budget)}, log.View(nil).Digest(linelog.Cursor{}, budget))
		assert.True(t, log.View([]byte("y")).Digest(linelog.Cursor{}, budget).Cut)
	}
}

var (
	gapMarker = regexp.MustCompile(`^\[\.\.\. lines (\d+)-(\d+) omitted \.\.\.\]$`)
	cutMarker = regexp.MustCompile(`\[\.\.\. (\d+) bytes cut \.\.\.\]`)
)

func randomLines(r *rand.Rand, n int) []string {
	words := []string{"error: ", "FAIL ", "warning: ", "ok ", "  ", "\t", "a.go:12: ", "🚀", "é", "0 ", "at ", "x", "^", "not ok ", "12 | "}
	lines := make([]string, n)
	for i := range lines {
		for range r.IntN(5) {
			lines[i] += words[r.IntN(len(words))]
		}
		if r.IntN(40) == 0 {
			lines[i] += strings.Repeat("ü🚀", r.IntN(1<<r.IntN(14)))
		}
	}
	return lines
}

func terminated(lines []string) []byte {
	return []byte(strings.Join(append(slices.Clip(lines), ""), "\n"))
}

func TestDigestAccountsForEveryLineWithinItsBudget(t *testing.T) {
	editortest.Slow(t)
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		lines := randomLines(r, 1+r.IntN(1<<r.IntN(14)))
		if seed%50 == 0 {
			lines = randomLines(r, 30000)
		}
		// The reader has the first lines, and an earlier state of the next ones.
		settled := r.IntN(len(lines)) * r.IntN(2)
		screen := slices.Clone(lines[settled:min(len(lines), settled+r.IntN(40))])
		for i := range screen {
			screen[i] += strings.Repeat("?", r.IntN(2))
		}
		known := func(i int) bool { return i < settled || i-settled < len(screen) && screen[i-settled] == lines[i] }
		log, _ := newLog(t)
		log.Append(terminated(lines[:settled]))
		cursor := log.View(terminated(screen)).End()
		live := settled + r.IntN(len(lines)-settled)
		log.Append(terminated(lines[settled:live]))
		v := log.View(terminated(lines[live:]))

		for _, budget := range []int{128, 128 + r.IntN(400), 128 + r.IntN(20000)} {
			t.Run(fmt.Sprint(seed, "/", budget), func(t *testing.T) {
				d := v.Digest(cursor, budget)
				require.LessOrEqual(t, len(d.Text), budget)
				require.True(t, utf8.ValidString(d.Text))
				checkAccount(t, d, lines, known, budget)
			})
		}
	}
}

// checkAccount checks that each line which is not known is shown, in order, or in a gap.
func checkAccount(t *testing.T, d linelog.Digest, lines []string, known func(int) bool, budget int) {
	var wanted []string
	for i, line := range lines {
		if !known(i) {
			wanted = append(wanted, line)
		}
	}
	text := strings.Join(wanted, "\n")
	if len(text) <= budget {
		require.Equal(t, linelog.Digest{Text: text, TotalBytes: int64(len(text))}, d)
		return
	}
	require.True(t, d.Cut)
	require.EqualValues(t, len(text), d.TotalBytes)

	next, omitted := 0, 0
	skipKnown := func() {
		for next < len(lines) && known(next) {
			next++
		}
	}
	for shown := range strings.SplitSeq(d.Text, "\n") {
		skipKnown()
		if gap := gapMarker.FindStringSubmatch(shown); gap != nil {
			require.Equal(t, strconv.Itoa(next+1), gap[1])
			last, _ := strconv.Atoi(gap[2])
			require.Greater(t, last, next)
			next, omitted = last, omitted+last-next
			continue
		}
		line := lines[next]
		if at := cutMarker.FindStringSubmatchIndex(shown); at != nil {
			cut, _ := strconv.Atoi(shown[at[2]:at[3]])
			line = line[:at[0]] + shown[at[0]:at[1]] + line[at[0]+cut:]
		}
		require.Equal(t, line, shown)
		next++
	}
	skipKnown()
	require.Equal(t, len(lines), next)
	require.Equal(t, omitted, d.OmittedLines)
}
