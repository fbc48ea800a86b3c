package problems

import (
	"path"
	"slices"
	"strings"
)

// Go's tests name a file without its folder, and log in the same form whether
// they pass or fail. Lines further away tell both.

// isGoTestLog judges a line up to the end of a file's name.
func isGoTestLog(text string) bool {
	return strings.HasPrefix(text, "    ") && strings.HasSuffix(text, ".go")
}

// goTestFile returns the file of that name whose folder is most like the package of line i.
func (f *finder) goTestFile(i int, name string) (best string) {
	importPath, bestCount := f.goTests()[i].importPath, -1
	for _, candidate := range f.files.search(name) {
		if count := sharedFolders(path.Dir(candidate), importPath); count > bestCount {
			best, bestCount = candidate, count
		}
	}
	return best
}

// sharedFolders counts the names that two paths end in alike.
func sharedFolders(a, b string) (count int) {
	for len(a) > 1 && path.Base(a) == path.Base(b) {
		a, b, count = path.Dir(a), path.Dir(b), count+1
	}
	return count
}

// A goTestLine is what the lines around one say about the test that logged it.
type goTestLine struct {
	importPath string // "" if no verdict on a package follows
	failed     bool
}

// readGoTests returns an entry for each line.
func (f *finder) readGoTests() []goTestLine {
	tests := make([]goTestLine, len(f.lines))
	heads := make([]bool, len(f.lines)) // the line names the test of those below it
	importPath, failed := "", map[string]bool{}
	for i, l := range slices.Backward(f.lines) {
		switch text := strings.TrimLeft(l.text, " "); {
		case strings.HasPrefix(text, "--- "):
			verdict, test := field(text, 1), field(text, 2)
			failed[test] = verdict == "FAIL:"
			heads[i], tests[i].failed = failed[test], failed[test]
		case strings.HasPrefix(text, "=== "):
			heads[i], tests[i].failed = true, failed[field(text, 2)]
		case (strings.HasPrefix(l.text, "FAIL") || strings.HasPrefix(l.text, "ok ")) && field(text, 2) != "":
			importPath = field(text, 1) // as in "FAIL	example.com/cart	0.4s"
		}
		tests[i].importPath = importPath
	}
	for i := 1; i < len(tests); i++ {
		if !heads[i] {
			tests[i].failed = tests[i-1].failed
		}
	}
	return tests
}

// field returns "" if the text has too few.
func field(text string, i int) string {
	if fields := strings.Fields(text); i < len(fields) {
		return fields[i]
	}
	return ""
}
