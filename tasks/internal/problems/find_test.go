package problems_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/problems"
)

const dir = "/srv/demo"

// project returns empty files below dir.
func project(names ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range names {
		files[dir[1:]+"/"+name] = &fstest.MapFile{}
	}
	return files
}

func find(files fstest.MapFS, command string, state problems.State, output string) []problems.Problem {
	return problems.Find(files, problems.Command{Text: command, Dir: dir, Env: []string{"HOME=/srv", "PART=web"}, State: state}, numbered(output))
}

func positions(found []problems.Problem) (texts []string) {
	for _, p := range found {
		texts = append(texts, fmt.Sprintf("%s %s:%d:%d", p.Severity, strings.TrimPrefix(p.Path, dir+"/"), p.Line, p.Column))
	}
	return texts
}

func TestFormsOfOtherTools(t *testing.T) {
	files := project("a.c", "a.cs", "A.java", "A.kt", "a.hs", "a.sh", "a.py", "my dir/a b.c", "app/(shop)/[id].ts", "a b.mjs")
	for output, want := range map[string]string{
		"a.cs(20,7): error CS0103: no key":                                           "error a.cs:20:7 CS0103: no key",
		"[ERROR] /srv/demo/A.java:[3,9] cannot find symbol":                          "error A.java:3:9 cannot find symbol",
		"w: file:///srv/demo/A.kt:3:9 Never used":                                    "warning A.kt:3:9 Never used",
		"a.hs:94:10: error:\n    Not in scope: x":                                    "error a.hs:94:10 Not in scope: x",
		"a.sh: 3: nope: not found":                                                   "error a.sh:3:0 nope: not found",
		"a.py:2: DeprecationWarning: old":                                            "warning a.py:2:0 DeprecationWarning: old",
		"a.py:2:1: F401 `os` imported but unused":                                    "error a.py:2:1 F401 `os` imported but unused",
		"F821 No `x`\n --> a.py:2:7\n  |\nnote: see\n --> a.py:1:1":                  "error a.py:2:7 F821 No `x`",
		"[1] a.c:1:2: error: under a runner":                                         "error a.c:1:2 under a runner",
		"my dir/a b.c:3:9: fatal error: blanks":                                      "error my dir/a b.c:3:9 blanks",
		"app/(shop)/[id].ts(1,14): error TS1: x\nFound 1 error in a.c:1":             "error app/(shop)/[id].ts:1:14 TS1: x",
		"Error: lost\n    at f (node:fs:5:1)\n    at file:///srv/demo/a%20b.mjs:2:4": "error a b.mjs:2:4 Error: lost",
		"/srv/demo/a b.mjs:1\nthrow 'plain'\n^\nplain":                               "error a b.mjs:1:0 plain",
	} {
		found := find(files, "", problems.Failed, output)

		if assert.Len(t, found, 1, output) {
			assert.Equal(t, want, positions(found)[0]+" "+found[0].Message)
		}
	}
}

func TestSyntaxErrorOfBashIsOneProblem(t *testing.T) {
	files := fstest.MapFS{dir[1:] + "/a.sh": {Data: []byte("if then\n")}}

	found := find(files, "", problems.Failed, "a.sh: line 1: syntax error near unexpected token `then'\na.sh: line 1: `if then'")

	if assert.Len(t, found, 1) {
		assert.Equal(t, "syntax error near unexpected token `then'", found[0].Message)
	}
}

func TestGroupOfExceptionsGivesItsPlaceAndThoseOfItsMembers(t *testing.T) {
	found := find(project("a.py"), "", problems.Failed, `  + Exception Group Traceback (most recent call last):
  |   File "/srv/demo/a.py", line 4, in f
  |     raise ExceptionGroup("many", errors)
  | ExceptionGroup: many (1 sub-exception)
  +-+---------------- 1 ----------------
    | Traceback (most recent call last):
    |   File "/srv/demo/a.py", line 2, in f
    |     prices["k"]
    | KeyError: 'k'
    +------------------------------------`)

	if assert.Equal(t, []string{"error a.py:4:0", "error a.py:2:0"}, positions(found)) {
		assert.Equal(t, "KeyError: 'k'", found[1].Message)
	}
}

func TestPathsAreResolvedWhereTheCommandWas(t *testing.T) {
	files := project("m.c", "web/m.c", "web/ui/m.c", "my api/m.c")
	for command, want := range map[string]string{
		"cc m.c":                        "m.c",
		"cd web && cc m.c":              "web/m.c",
		"cd web; cd ui; cc m.c":         "web/ui/m.c",
		`(cd web); (cd "my api"; make)`: "my api/m.c",
		"cd ~/demo/$PART && make":       "web/m.c",
		"make -C web":                   "web/m.c",
		"cd $(pwd) <(x); cd nowhere":    "m.c",
		"cd 'web":                       "m.c",
	} {
		assert.Equal(t, []string{"error " + want + ":1:2"}, positions(find(files, command, problems.Failed, "m.c:1:2: error: x")), command)
	}
}

func TestPathsFollowMakeFromFolderToFolder(t *testing.T) {
	found := find(project("m.c", "web/m.c", "Makefile"), "make", problems.Failed, `make[1]: Entering directory '/srv/demo/web'
m.c:1:1: error: x
make[1]: Leaving directory '/srv/demo/web'
m.c:2:1: error: x
make: *** [Makefile:2: all] Error 2`)

	assert.Equal(t, []string{"error web/m.c:1:1", "error m.c:2:1"}, positions(found))
}

func TestGoTestsAreFoundInTheirPackageIfTheyFailed(t *testing.T) {
	found := find(project("x_test.go", "a/x_test.go", "b/x_test.go"), "go test -v ./...", problems.Failed, `=== RUN   TestLogs
    x_test.go:4: an error that is expected
--- PASS: TestLogs (0.00s)
=== RUN   TestFails
    x_test.go:9: got 1
--- FAIL: TestFails (0.00s)
FAIL	example.com/m/b	0.003s
--- FAIL: TestQuiet (0.00s)
    x_test.go:7: got 2
FAIL	example.com/m/a	0.003s`)

	assert.Equal(t, []string{"error b/x_test.go:9:0", "error a/x_test.go:7:0"}, positions(found))
}

func TestGoTestInTheModulesRootIsFound(t *testing.T) {
	found := find(project("x_test.go", "a/x_test.go"), "go test", problems.Failed, "--- FAIL: TestX (0.00s)\n    x_test.go:7: got 2\nFAIL\texample.com/m\t0.003s")

	assert.Equal(t, []string{"error x_test.go:7:0"}, positions(found))
}

func TestLibraryFramesArePassedOver(t *testing.T) {
	files := project("node_modules/db/index.js", "app.js", "job.py", ".venv/lib/orm.py")
	files["usr/lib/python3/json.py"] = &fstest.MapFile{}

	found := find(files, "", problems.Failed, `Error: no table
    at query (/srv/demo/node_modules/db/index.js:9:1)
    at load (/srv/demo/app.js:4:2)
    at main (/srv/demo/app.js:8:2)
Traceback (most recent call last):
  File "/srv/demo/job.py", line 9, in <module>
  File "/srv/demo/job.py", line 3, in load
  File "/srv/demo/.venv/lib/orm.py", line 5, in get
  File "/usr/lib/python3/json.py", line 7, in loads
    raise ValueError(text)
ValueError: bad`)

	assert.Equal(t, []string{"error app.js:4:2", "error job.py:3:0"}, positions(found))
}

func TestHarmlessOutputGivesNoProblem(t *testing.T) {
	files := project("a.c", "a_test.go", "a.test.js", "a/b.c", "b/b.c", "12", "localhost", "folder.c/x")
	files[dir[1:]+"/a.c"].Data = []byte("error: x\n    fail(\"error: y\");\n error: z\n")
	for _, output := range []string{
		"a.c:1:error: x\na.c:2:    fail(\"error: y\");\na.c:3: error: z\na.c:3:2:error: z",
		"12:30:45: error: late\n2026-01-05T10:00:00: error: late\n[12:30:45] ERROR at 12:30",
		"Error: connect ECONNREFUSED 127.0.0.1:5432\n    at localhost:3000\nerror: http://example.com:80: refused",
		"gone.c:1:2: error: no such file\nfolder.c:1:2: error: no file\nb.c:1:2: error: one of two",
		"Error: no trace\n10:00:00 INFO a.c:2 served",
		"stderr | a.test.js > logs\nError: expected\n    at /srv/demo/a.test.js:5:32",
		"a.c 12:30:45 error: late\na.c: 12:30:45: error: late",
		"=== RUN   TestA\n    a_test.go:1: error: expected\n--- PASS: TestA (0.00s)",
		"a.c:1:2: note: only a note",
	} {
		assert.Empty(t, find(files, "", problems.Failed, output), output)
	}
}

func TestWhatCountsAsAnErrorDependsOnTheExit(t *testing.T) {
	const output = "a.c:1:1: warning: w\na.c:2:1: error: e\nError: logged\n    at a.c:3:1\na.c:4: a remark"
	files, warning := project("a.c"), "warning a.c:1:1"

	assert.Equal(t, []string{"error a.c:2:1", "error a.c:3:1", "error a.c:4:0", warning}, positions(find(files, "cc", problems.Failed, output)))
	assert.Equal(t, []string{"error a.c:2:1", "error a.c:3:1", warning}, positions(find(files, "cc", problems.Working, output)))
	assert.Equal(t, []string{"error a.c:2:1", warning}, positions(find(files, "cc 2>&1 | head", problems.Succeeded, output)))
	assert.Equal(t, []string{warning}, positions(find(files, "cd . && cc", problems.Succeeded, output)))
}

func TestSummaryStandsInForAHiddenExitCode(t *testing.T) {
	const output = "a.c:2: error: e\nError: logged\n    at a.c:3:1\n"
	for summary, errors := range map[string]int{"1 failed, 3 passed in 0.1s": 2, "FAIL\tm/a\t0.1s\nok  \tm/b\t0.1s": 2, "4 passed": 0, "ok  \tm/b\t0.1s": 0, "": 1} {
		assert.Len(t, find(project("a.c"), "check 2>&1 | tail", problems.Succeeded, output+summary), errors, summary)
	}
}

func TestErrorsComeFirstWithinTheLimit(t *testing.T) {
	var output strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&output, "a.c:%d:1: warning: w\n", i+1)
	}

	found := find(project("a.c"), "", problems.Failed, output.String()+"a.c:1:1: error: "+strings.Repeat("é", 5000))

	require.Len(t, found, problems.Max)
	assert.Equal(t, problems.Error, found[0].Severity)
	assert.LessOrEqual(t, len(found[0].Message), 300)
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"a.c:1:2: error: x\n  1 | y\n    | ^", "Error: x\n    at f (/srv/demo/b/a.js:1:2)", "  File \"a.c\", line 3, in f\n    g()\nKeyError: 1",
		"a.c\n  1:2  error  x", "In a.c line 1:\nx\n^-- SC1 (error): y", "=== RUN   T\n    x_test.go:1: y\n--- FAIL: T (0s)\nFAIL\tm/b\t1s",
		"make: Entering directory '/srv/demo/b'\na.js(1,2): warning: x", "a.c:1\nx\n^\nE   y\nRestarting\nWatching for changes", "1) x\n # ./a.c:1:in `y'",
	} {
		f.Add(seed, "cd b && cc ${x:-1} | head", uint8(1))
	}
	files := project("a.c", "b/a.js", "b/x_test.go", "node_modules/a.js")
	f.Fuzz(func(t *testing.T, output, command string, state uint8) {
		found := find(files, command, problems.State(state%3), output)

		assert.LessOrEqual(t, problems.LatestRun(numbered(output)).First, len(numbered(output)))
		assert.True(t, slices.IsSortedFunc(found, func(a, b problems.Problem) int { return strings.Compare(string(a.Severity), string(b.Severity)) }))
		for _, p := range found {
			assert.Contains(t, files, p.Path[1:])
			assert.Positive(t, p.Line)
			assert.True(t, utf8.ValidString(p.Message))
		}
	})
}
