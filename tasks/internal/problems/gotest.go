package problems

import (
	"path"
	"strings"
)

// Go's tests name a file without its folder, and log in the same form whether
// they pass or fail. Lines further away tell both.

// goTestReach is how many lines away the verdict of a test or its package is looked for.
const goTestReach = 5000

// isGoTestLog judges a line up to the end of a file's name.
func isGoTestLog(text string) bool {
	return strings.HasPrefix(text, "    ") && strings.HasSuffix(text, ".go")
}

// goTestFile returns the file of that name whose folder is most like the package of line i.
func (f *finder) goTestFile(i int, name string) (best string) {
	importPath, bestCount := f.goPackage(i), -1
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

// goPackage returns the import path in the next verdict on a package, such as
// "FAIL	example.com/cart	0.4s", or "".
func (f *finder) goPackage(i int) string {
	for _, l := range f.lines[i:min(len(f.lines), i+goTestReach)] {
		if strings.HasPrefix(l.text, "FAIL") || strings.HasPrefix(l.text, "ok ") {
			if fields := strings.Fields(l.text); len(fields) > 2 {
				return fields[1]
			}
		}
	}
	return ""
}

// goTestFailed reports whether the test that logged line i has failed.
func (f *finder) goTestFailed(i int) bool {
	for j := i - 1; j >= max(0, i-goTestReach); j-- {
		text := strings.TrimLeft(f.lines[j].text, " ")
		if strings.HasPrefix(text, "--- FAIL: ") {
			return true
		}
		if !strings.HasPrefix(text, "=== ") {
			continue
		}
		if fields := strings.Fields(text); len(fields) == 3 {
			return f.hasFailedVerdict(i, fields[2])
		}
	}
	return false
}

func (f *finder) hasFailedVerdict(from int, test string) bool {
	verdict := ": " + test + " ("
	for _, l := range f.lines[from:min(len(f.lines), from+goTestReach)] {
		if strings.Contains(l.text, verdict) {
			return strings.Contains(l.text, "--- FAIL")
		}
	}
	return false
}
