package digest

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// A Chunk is a run of consecutive lines, each ending in "\n".
type Chunk struct {
	First int // the number of its first line
	Text  string
}

const (
	cutOpen  = "[... "
	cutClose = " bytes cut ...]"

	// MarkBytes is the most that the mark of a cut takes.
	MarkBytes = len(cutOpen) + 19 + len(cutClose)
)

// appendMark appends the mark that stands for n bytes cut from a line.
func appendMark(dst []byte, n int64) []byte {
	return append(strconv.AppendInt(append(dst, cutOpen...), n, 10), cutClose...)
}

// AppendClipped appends line, with its middle cut and marked if it is longer
// than width, which must be at least MarkBytes. When the middle holds the mark
// of an earlier cut, the new mark counts those bytes too.
func AppendClipped(dst, line []byte, width int) []byte {
	if len(line) <= width {
		return append(dst, line...)
	}
	size := int64(len(line))
	from, to, earlier := findMark(line)
	size += earlier - int64(to-from)
	keep := width - len(appendMark(make([]byte, 0, MarkBytes), size))
	head, tail := keep-keep/2, len(line)-keep/2
	if earlier > 0 {
		head, tail = min(head, from), max(tail, to)
	}
	return AppendCut(dst, line, head, tail, size)
}

// AppendCut appends line with a mark in the place of line[head:tail], which it widens to whole
// characters. Size is that of the line before any cut. Line may lie right at the end of dst.
func AppendCut(dst, line []byte, head, tail int, size int64) []byte {
	for head > 0 && !utf8.RuneStart(line[head]) {
		head--
	}
	for tail < len(line) && !utf8.RuneStart(line[tail]) {
		tail++
	}
	dst = appendMark(append(dst, line[:head]...), size-int64(head+len(line)-tail))
	return append(dst, line[tail:]...)
}

// findMark finds the mark of a cut near the middle of line, and its count.
func findMark(line []byte) (from, to int, n int64) {
	start := max(0, len(line)/2-2*MarkBytes)
	middle := line[start:min(len(line), len(line)/2+2*MarkBytes)]
	end := bytes.Index(middle, []byte(cutClose))
	open := bytes.LastIndex(middle[:max(end, 0)], []byte(cutOpen))
	if open < 0 {
		return 0, 0, 0
	}
	n, err := strconv.ParseInt(string(middle[open+len(cutOpen):end]), 10, 60)
	if err != nil || n <= 0 {
		return 0, 0, 0
	}
	return start + open, start + end + len(cutClose), n
}

// appendLines appends whole lines, each clipped to width.
func appendLines(dst, lines []byte, width int) []byte {
	if len(lines) <= width {
		return append(dst, lines...)
	}
	for line := range bytes.Lines(lines) {
		dst = append(AppendClipped(dst, line[:len(line)-1], width), '\n')
	}
	return dst
}

// An allowance is how many more lines, and bytes of clipped lines, are wanted.
type allowance struct{ lines, bytes, width int }

func (a *allowance) spent() bool { return a.lines <= 0 || a.bytes <= 0 }

func (a *allowance) spend(size int) {
	a.lines--
	a.bytes -= min(size, a.width)
}

// front spends the allowance on the first of the whole lines in text.
func (a *allowance) front(text []byte) (taken []byte, count int) {
	end := 0
	for ; end < len(text) && !a.spent(); count++ {
		size := bytes.IndexByte(text[end:], '\n') + 1
		a.spend(size)
		end += size
	}
	return text[:end], count
}

// back spends the allowance on the last of the whole lines in text.
func (a *allowance) back(text []byte) (taken []byte, count int) {
	start := len(text)
	for ; start > 0 && !a.spent(); count++ {
		next := lineStart(text, start-1)
		a.spend(start - next)
		start = next
	}
	return text[start:], count
}

// lineStart returns where the line that holds text[at] begins.
func lineStart(text []byte, at int) int {
	// Only the forward search is vectorised, so it skips most of a long line.
	const stride = 256
	for at > stride && bytes.IndexByte(text[at-stride:at], '\n') < 0 {
		at -= stride
	}
	return bytes.LastIndexByte(text[:at], '\n') + 1
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
