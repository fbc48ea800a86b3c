package digest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHarmlessLinesAreNotFailures(t *testing.T) {
	for _, line := range []string{
		"0 errors", "Found 0 errors. Watching for changes.", "Tests run: 9, Failures: 0, Errors: 0", "no failures", "failed=0",
		"PASS TestErrorPath", "--- PASS: TestPanic (0.00s)", "ok 3 - fails on bad input", "  ✓ throws an error",
		"test io::error::fatal ... ok", "tests/test_x.py::test_error PASSED [ 1%]", "not ok 4 - later # TODO",
		"cc -Werror -c src/error.c", "copying lib/errors/index.js", "   Compiling thiserror v1.0.0", "use std::error::Error;",
		"a.c:1:2: warning: cannot inline 'fail'", "  2:3  warning  'error' is never used", `  12 | throw new Error("x: failed")`,
		`{"msg":"done","error":null}`, "onError handler registered", "",
	} {
		assert.LessOrEqual(t, grade([]byte(line)), warningWeight, line)
	}
}

func TestVerdictsAreFailures(t *testing.T) {
	for _, line := range []string{
		"error: 0 is too small", "a.c:1:2: error: unused [-Werror=unused]", "--- FAIL: TestOK", "not ok 4 - passes", "Failed: 10",
		"AssertionError: 0 != 1", "KeyError: 0", "AssertionError [ERR_ASSERTION]: differs", "java.lang.IllegalStateException: closed", "  8:1  error  'x' is constant",
		"error: invalid argument passed", "FAIL: expected status: OK", "npm ERR! code 1", "WARNING: DATA RACE", "  × no solution",
		"E: Unable to locate package", "Segmentation fault", `level=error msg="lost"`, `{"level":"error","msg":"lost"}`,
	} {
		assert.GreaterOrEqual(t, grade([]byte(line)), labelWeight, line)
	}
}

func TestScannerFindsEverySignalAtEveryOffset(t *testing.T) {
	for _, sig := range signals {
		for offset := range 12 {
			at, _ := sharedScanner().find([]byte("zzzzzzzzzzzz"[:offset]+sig.word), 0)
			assert.Equal(t, offset, at, sig.word)
		}
	}
}

func TestGradeStaysInRangeOnAnyMixOfSignalsAndPunctuation(t *testing.T) {
	pieces := strings.Split(`:|::| |  |(|)|[|]|.|-|/|=|"|0|12|a.c|T|s|_|no|test|nil|>|line|INFO|é`, "|")
	r := rand.New(rand.NewPCG(1, 1))
	for range 100000 {
		var text []byte
		for range r.IntN(7) {
			text = append(text, pieces[r.IntN(len(pieces))]...)
			if r.IntN(4) == 0 {
				text = append(text, signals[r.IntN(len(signals))].word...)
			}
		}
		text = text[min(len(text), r.IntN(2)):]
		new(line).classify(trimBlanks(text))
		if weight := grade(text); weight < 0 || weight > verdictWeight {
			t.Fatalf("%q weighs %d", text, weight)
		}
	}
}

func FuzzDigest(f *testing.F) {
	f.Add("a.go:1:2: error: x\n  ^\n[... 5 bytes cut ...]\n0 errors\n", uint8(9))
	f.Fuzz(func(t *testing.T, text string, copies uint8) {
		var lines []byte
		for range 1 + copies%16 {
			lines = append(append(lines, text...), '\n')
		}
		var index Index
		index.Add(1, lines)
		c := NewCollector(Range{First: 1, Last: countLines(lines)}, Reach(128, 0))
		c.Add(1, lines)

		excerpt := c.Excerpt(index.Snapshot())
		assert.LessOrEqual(t, len(excerpt.Digest(128).Text), 128)
		assert.LessOrEqual(t, len(excerpt.Ends(128).Text), 128)
	})
}
