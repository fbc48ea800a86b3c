package digest

import (
	"bytes"
	"math"
	"strings"
)

// A line is one line of an excerpt, with what is known about it.
type line struct {
	number int
	text   string

	shape, lead, family uint32
	routine             float32 // 0 for a line unlike any other, 1 for one of a crowd
	value               float32 // how much a reader would miss it
	weight              uint8   // its grade
	kind                kind
}

// A kind is the part that a line can play in the account of a failure.
type kind uint8

const (
	plain   kind = iota
	blank        // or only punctuation, such as a rule or a caret
	passing      // tells of success or progress
	place        // names a file and a line
	foreign      // a place in a library or a runtime
	detail       // compares values
)

// describe fills in all but the value of each line.
func describe(lines []line) {
	shapes, families, leads := map[uint32]int{}, map[uint32]int{}, map[uint32]int{}
	var text []byte
	for i := range lines {
		l := &lines[i]
		text = append(text[:0], l.text[:min(len(l.text), gradedBytes/2)]...)
		text = append(text, l.text[max(len(text), len(l.text)-gradedBytes/2):]...)
		weight, _ := grade(text)
		l.weight, l.kind, l.shape = uint8(weight), kindOf(trimBlanks(text)), shape(text)
		l.lead, l.family = opening(text)
		shapes[l.shape]++
		families[l.family]++
		leads[l.lead]++
	}
	for i := range lines {
		l := &lines[i]
		l.routine = max(crowd(shapes[l.shape]), 0.85*crowd(families[l.family]), 0.6*crowd(leads[l.lead]/2))
		if l.kind == passing {
			l.routine = 1
		}
	}
}

// crowd is 0 for up to 4 lines that are alike, and grows to 1 for 40.
func crowd(count int) float32 {
	return float32(math.Log10(float64(min(max(count, 4), 40)) / 4))
}

func kindOf(text []byte) kind {
	switch {
	case !bytes.ContainsFunc(text, func(r rune) bool { return r < 0x80 && isWord(byte(r)) || r >= 0xC0 && (r < 0x2000 || r > 0x2BFF) }):
		return blank
	case passes(text):
		return passing
	case hasPlace(text):
		if isForeign(string(text)) {
			return foreign
		}
		return place
	case isDetail(text):
		return detail
	}
	return plain
}

// hasPlace recognises "name.ext:12", "name.ext(12,5)" and "line 12".
func hasPlace(text []byte) bool {
	for i := 1; i < len(text)-1; i++ {
		if c := text[i]; !isDigit(text[i+1]) || c != ':' && c != '(' && c != ' ' {
			continue
		}
		if text[i] == ' ' {
			if hasFoldedSuffix(text[:i], " line") {
				return true
			}
			continue
		}
		start := i
		for start > 0 && isWord(text[start-1]) {
			start--
		}
		if c := byteAt(text, start-1); isLetter(text[start]) && (c == '.' || c == '/') || hasFoldedSuffix(text[:i], "file") {
			return true
		}
	}
	return false
}

var foreignMarks = [...]string{
	"node_modules/", "node:", "-packages/", "/usr/", "/lib/python", "<frozen ", "/rustc/", "/.cargo/", "/gems/", "/vendor/",
	"/pkg/mod/", "/src/runtime/", "/src/testing/", "java.base/", "at org.junit.", "at org.apache.", "at org.gradle.",
	"at org.springframework.", "at System.", "at Microsoft.", "sysdeps/", "/lib/std/", "<internal:",
}

func isForeign(text string) bool {
	for _, mark := range foreignMarks {
		if strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

var detailStarts = [...]string{
	"expect", "actual", "got", "want", "received", "left", "right", "but ", "found", "required", "assert",
	"e ", "> ", "- ", "+ ", "reason", "message", "detail", "hint", "help", "symbol",
}

func isDetail(text []byte) bool {
	text = bytes.TrimLeft(text, "#=|│ \t")
	for _, start := range detailStarts {
		if hasFoldedPrefix(text, start) {
			return true
		}
	}
	return false
}
