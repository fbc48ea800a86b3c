package problems

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// What watchers and servers print as they start again, after a time or a name at most.
	runStart = regexp.MustCompile(`(?i)^\W*(?:\S+ +){0,4}?(?:(?:restarting|reloading|recompiling|rebuilding|re-?running|page reload|hmr update|server restarted|build started)\b|(?-i:RERUN) )|` +
		`\b(?:changes? detected|detected (?:a |file )?changes?|changed, reloading|has changed$)|^\[Running[ :]`)
	// What they print when a run is over.
	runEnd = regexp.MustCompile(`(?i)\b(?:(?:watching|waiting) for (?:file |further )?changes|watch usage|compiled (?:successfully|with \d+ ))`)

	// Every match of the two has one of these, which are far quicker to look for.
	runWords = []string{"hange", "estart", "eload", "ompil", "uild", "unning", "RERUN", "hmr ", "Usage"}
)

// LatestRun returns the number of the line at which the latest run of a watcher
// or a server starts, or 0 if the lines do not say. A run starts where the
// program says so, or after the end of the run before it.
func LatestRun(lines []Line) (first int) {
	// trailerLines is how near two differently worded ends are if they are those of one run.
	const trailerLines = 3
	lastEnd, lastWords := -1, ""
	for i, l := range slices.Backward(lines) {
		text := l.Text[:min(len(l.Text), 200)]
		if !slices.ContainsFunc(runWords, func(word string) bool { return strings.Contains(text, word) }) {
			continue
		}
		words := runEnd.FindString(text)
		switch {
		case words == "" && runStart.MatchString(text) && headlineSeverity(text) != Error:
			return l.Number
		case words == "":
		case lastEnd >= 0 && (lastEnd-i > trailerLines || sameWords(words, lastWords)):
			return l.Number + 1
		default:
			lastEnd, lastWords = i, words
		}
	}
	return 0
}

// sameWords goes by the first, so that "compiled successfully" is like "compiled with 1 error".
func sameWords(a, b string) bool {
	return strings.EqualFold(strings.Fields(a)[0], strings.Fields(b)[0])
}
