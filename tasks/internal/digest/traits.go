package digest

import (
	"bytes"
	"math"
	"slices"
	"unicode"
)

// shownBytes is about what a digest shows of a long line.
const shownBytes = 400

// A line is one line of an excerpt, with what is known about it.
type line struct {
	number int
	text   string

	shape, template uint32
	bytesAfter      float32 // in the excerpt, counting at most shownBytes a line
	routine         float32 // 0 for a line unlike any other, 1 for one of a crowd
	value           float32 // how much a reader would miss it
	weight          uint8   // its grade
	indent          uint8
	kind            kind
}

// A kind is the part that a line can play in the account of a failure.
type kind uint8

const (
	plain   kind = iota
	blank        // or only punctuation, such as a rule or a caret
	passing      // tells of success
	warning      // or belongs to one
	place        // names a file and a line
	foreign      // a place in a library or a runtime
	detail       // compares values or explains
	source       // quotes the program
)

// describe fills in all but the value of each line.
func describe(lines []line) {
	shapes, templates, words := map[uint32]int{}, map[uint32]int{}, new(vocabulary)
	for i := range lines {
		words.learn(lines[i].text)
	}
	var text []byte
	for i := range lines {
		l := &lines[i]
		text = append(text[:0], l.text[:min(len(l.text), gradedBytes/2)]...)
		text = append(text, l.text[max(len(text), len(l.text)-gradedBytes/2):]...)
		l.weight, l.indent, l.shape = uint8(grade(text)), indentOf(text), shape(text)
		l.kind = l.classify(trimBlanks(text))
		l.template = words.template(l.text)
		templates[l.template]++
		shapes[l.shape]++
	}
	var bytesAfter float32
	for i := range slices.Backward(lines) {
		l := &lines[i]
		l.bytesAfter = bytesAfter
		bytesAfter += float32(min(len(l.text), shownBytes) + 1)
		l.routine = max(crowd(shapes[l.shape]), 0.95*crowd(templates[l.template]))
		if l.kind == passing {
			l.routine = 1
		}
	}
	markWarnings(lines)
}

// crowd is 0 for up to 3 lines that are alike, and grows to 1 for 30.
func crowd(count int) float32 {
	return float32(math.Log10(float64(min(max(count, 3), 30)) / 3))
}

func indentOf(text []byte) uint8 {
	blanks := text[:len(text)-len(bytes.TrimLeft(text, " \t"))]
	return uint8(min(len(blanks)+7*bytes.Count(blanks, []byte{'\t'}), math.MaxUint8))
}

func (l *line) classify(text []byte) kind {
	switch {
	case !bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return blank
	case passes(text):
		return passing
	case l.weight == warningWeight:
		return warning
	case quotesSource(text):
		if text[0] == '>' {
			return detail
		}
		return source
	case hasPlace(text), bytes.Contains(text, []byte("(node:")):
		if isForeign(string(text)) {
			return foreign
		}
		return place
	case isDetail(text):
		return detail
	}
	return plain
}

// markWarnings extends each warning over the indented and quoted lines below it.
func markWarnings(lines []line) {
	var open *line
	for i := range lines {
		switch l := &lines[i]; {
		case open != nil && l.text != "" && l.weight < labelWeight && follows(lines, i, -1) && (l.indent > open.indent || l.kind == source):
			if l.kind != blank {
				l.kind, l.weight = warning, 0
			}
		case l.kind == warning:
			open = l
		default:
			open = nil
		}
	}
}

// follows reports whether the excerpt has the line that is step away from line i.
func follows(lines []line, i, step int) bool {
	return i+step >= 0 && i+step < len(lines) && lines[i+step].number == lines[i].number+step
}
