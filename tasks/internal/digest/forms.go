package digest

import (
	"bytes"
	"strings"
)

// The forms below are recognised in lines without blanks at either end.

var (
	passStarts = [...]string{
		"ok ", "ok\t", "ok: ", "pass ", "pass:", "passed ", "xfail", "skip ", "skipped ", "--- pass", "--- skip", "=== run", "=== pause", "=== cont", "=== name",
		"✓", "✔", "√", "(pass)", "[ run ", "[       ok", "[ok]", "[pass", "# subtest",
	}
	passEnds   = [...]string{".. ok", "...ok", "..OK", ".. OK", ": OK", "  OK", "[OK]", " PASSED", " SKIPPED", " STARTED", ".. ignored"}
	passInside = [...]string{" PASSED ", " XFAIL ", "# TODO", "(TODO)", "  Passed  ", "  OK ("}
)

// passes reports whether a line tells of success, whatever else it says.
func passes(line []byte) bool {
	if len(line) == 0 {
		return false
	}
	first, last := line[0]|0x20, line[len(line)-1]
	for _, word := range &passStarts {
		if word[0]|0x20 == first && hasFoldedPrefix(line, word) {
			return true
		}
	}
	if first == 'e' || first == 'f' {
		if hasFoldedPrefix(line, "error") && !isWord(byteAt(line, 5)) || hasFoldedPrefix(line, "fail") && isUpper(line[1]) {
			return false
		}
	}
	for _, word := range &passEnds {
		if word[len(word)-1] == last && bytes.HasSuffix(line, []byte(word)) {
			return true
		}
	}
	if bytes.IndexByte(line, 'P') < 0 && bytes.IndexByte(line, 'X') < 0 && bytes.IndexByte(line, 'O') < 0 {
		return false
	}
	for _, word := range &passInside {
		if bytes.Contains(line, []byte(word)) {
			return true
		}
	}
	return false
}

// quotesSource recognises a numbered line of a program, as in "> 12 | code".
func quotesSource(line []byte) bool {
	start := 0
	if byteAt(line, 0) == '>' {
		start = skipSpaces(line, 1)
	}
	end := skipDigits(line, start)
	rest := line[skipSpaces(line, end):]
	return end > start && end-start < 6 && (byteAt(rest, 0) == '|' || hasFoldedPrefix(rest, "│"))
}

// weighForm weighs a line by how it starts: "name.ext:12:5: ", "name.ext(12): ", "3) " or "E: ".
// Weight is what its words earned.
func weighForm(line []byte, weight int) int {
	if end := skipDigits(line, 0); end > 0 && end < 4 && hasFoldedPrefix(line[end:], ") ") {
		return 55
	}
	if hasFoldedPrefix(line, "e: ") {
		return labelWeight
	}
	dot := -1
	for i, c := range line {
		switch c {
		case '.':
			dot = i
		case ' ':
			return 0
		case ':', '(':
			if dot < 0 || !isLetter(byteAt(line, dot+1)) {
				return 0
			}
			return weighPlace(line[i+1:], weight)
		}
	}
	return 0
}

// weighPlace weighs what follows a file's name. Compilers give a column, and logs do not.
func weighPlace(rest []byte, weight int) int {
	end, numbers := 0, 0
	for ; isDigit(byteAt(rest, end)); numbers++ {
		end = skipDigits(rest, end) + 1
	}
	switch {
	case numbers == 0 || end+2 >= len(rest) || rest[end-1] != ':' && rest[end] != ':':
		return 0
	case numbers == 1:
		return max(30, min(weight+10, verdictWeight))
	}
	return max(labelWeight, min(weight+10, verdictWeight))
}

// hasPlace recognises "name.ext:12", "name.ext(12,5)" and "line 12" anywhere in a line.
func hasPlace(line []byte) bool {
	for i := 1; i < len(line)-1; i++ {
		if !isDigit(line[i+1]) {
			continue
		}
		switch line[i] {
		case ' ', '#':
			if hasFoldedSuffix(line[:i], "line") && !isWord(byteAt(line, i-5)) || hasFoldedSuffix(line[:i], "line:") {
				return true
			}
		case ':', '(', '[':
			if endsInFile(bytes.TrimRight(line[:i], `:"'`)) {
				return true
			}
		}
	}
	return false
}

// startsWithPosition recognises "12:5 ", in a list under a file's name.
func startsWithPosition(line []byte) bool {
	start := skipSpaces(line, 0)
	colon := skipDigits(line, start)
	return colon > start && byteAt(line, colon) == ':' && isDigit(byteAt(line, colon+1)) && byteAt(line, skipDigits(line, colon+1)) == ' '
}

func endsInFile(text []byte) bool {
	start := len(text)
	for start > 0 && isWord(text[start-1]) {
		start--
	}
	c := byteAt(text, start-1)
	return isLetter(byteAt(text, start)) && (c == '.' || c == '/') && byteAt(text, start-2) != '/' ||
		hasFoldedSuffix(text, "file") || hasFoldedSuffix(text, "line")
}

var foreignMarks = [...]string{
	"node_modules/", "node:", "-packages/", "/usr/lib", "/usr/include/", "/usr/local/", "/usr/share/", "/lib/python", "<frozen ",
	"/rustc/", "/.cargo/", "/gems/", "/lib/ruby/", "<internal:", "/vendor/", "/pkg/mod/", "/src/runtime/", "/src/testing/",
	"java.base/", "at java.", "at jdk.", "at kotlin.", "at scala.", "at clojure.", "junit.", "at org.apache.", "at org.gradle.",
	"at org.springframework.", "at System.", "at Microsoft.", "sysdeps/", "libsanitizer/", "/libc.so", "libc_start", "/lib/std/",
}

// isForeign reports whether a line points into a library or a runtime.
func isForeign(line string) bool {
	for _, mark := range &foreignMarks {
		if strings.Contains(line, mark) {
			return true
		}
	}
	return false
}

var detailStarts = [...]string{
	"expect", "actual", "got", "want", "received", "left", "right", "but ", "found", "required", "assert", "obtained", "which is",
	"e  ", "> ", "- ", "+ ", "• ", "reason", "message", "detail", "hint", "symbol", "value of", "code:",
}

// isDetail recognises the lines that compare values or explain.
func isDetail(line []byte) bool {
	line = bytes.TrimLeft(line, "#=|│ \t")
	for _, start := range &detailStarts {
		if hasFoldedPrefix(line, start) {
			return true
		}
	}
	return len(line) > 1 && (line[0] == '-' || line[0] == '+') && line[1] != line[0] || bytes.Contains(line, []byte("^ "))
}

func skipDigits(text []byte, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

func skipSpaces(text []byte, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

func trimBlanks(line []byte) []byte {
	for len(line) > 0 && line[0] <= ' ' {
		line = line[1:]
	}
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}
