package digest

import (
	"bytes"
	"math"
	"slices"
)

const (
	indexBytes  = 192 << 10 // all windows together
	windowBytes = 6 << 10   // usually
	windowWidth = 640       // of one line in a window
	linesBefore = 24
	linesAfter  = 40
)

// An Index keeps the most telling failures of a stream of any length, with the
// lines around them, in about 200 KiB. The zero value is ready and small.
type Index struct {
	next   int    // the number of the line that follows those added
	behind []byte // the last lines added
	scorer *scorer

	windows []window // in order; the last takes lines up to number until
	until   int
	size    int
	floor   int // once full, the score that a failure has to beat
	edits   int
}

// A window holds the lines first to next-1. Its text is only ever appended to.
type window struct {
	first, next int
	text        []byte
	score, best int // of its best failure, and that line's number
}

// full reports whether the next failure should start a new window. That one may
// be evicted, so the best failure here first gets the lines that follow it.
func (w *window) full() bool {
	return len(w.text) > windowBytes && (w.next-w.best > linesAfter/2 || len(w.text) > 4*windowBytes)
}

// Add takes whole lines, of which the first has the given number. Numbers
// must grow from call to call. It does not keep lines.
func (x *Index) Add(first int, lines []byte) {
	if first != x.next {
		x.behind, x.until = x.behind[:0], 0
	}
	scan := sharedScanner()
	counted, number := 0, first
	copied := 0
	for at, signal := scan.find(lines, 0); at >= 0; at, signal = scan.find(lines, at) {
		if x.scorer == nil {
			x.scorer = new(scorer)
		}
		start, end := lineStart(lines, at), at+bytes.IndexByte(lines[at:], '\n')
		score := x.scorer.score(lines[start:end], at-start, signal, x.floor)
		at = end
		if score > x.floor {
			number += countLines(lines[counted:start])
			counted = start
			x.extend(lines[copied:start])
			x.reach(number, lines[:start], score)
			copied = start
		}
	}
	x.extend(lines[copied:])
	x.next = number + countLines(lines[counted:])
	x.behind = x.appendLast(x.behind[:0], lines, linesBefore)
}

// extend gives the last window the first of lines, as far as it wants them.
func (x *Index) extend(lines []byte) {
	if x.until == 0 {
		return
	}
	w := &x.windows[len(x.windows)-1]
	taken, count := (&allowance{lines: x.until + 1 - w.next, bytes: math.MaxInt}).front(lines)
	x.grow(w, appendLines(w.text, taken, windowWidth), count)
}

// reach makes the last window end just before the failure with this number,
// which follows the lines in earlier, and want the lines from there on.
func (x *Index) reach(number int, earlier []byte, score int) {
	missing := linesBefore + 1
	if len(x.windows) > 0 {
		missing = number - x.windows[len(x.windows)-1].next
	}
	context := x.appendLast(nil, earlier, min(missing, linesBefore))
	count := countLines(context)
	if count < missing || x.windows[len(x.windows)-1].full() {
		x.evict()
		x.windows = append(x.windows, window{first: number - count, next: number - count})
	}
	w := &x.windows[len(x.windows)-1]
	x.grow(w, append(w.text, context...), count)
	if score > w.score {
		w.score, w.best = score, number
	}
	x.until = number + linesAfter
}

func (x *Index) grow(w *window, text []byte, count int) {
	x.size += len(text) - len(w.text)
	x.edits += count
	w.text, w.next = text, w.next+count
}

// appendLast appends the last n lines of x.behind and lines together. Dst may
// be the start of x.behind.
func (x *Index) appendLast(dst, lines []byte, n int) []byte {
	want := allowance{lines: n, bytes: math.MaxInt}
	newer, _ := want.back(lines)
	older, _ := want.back(x.behind)
	return appendLines(append(dst, older...), newer, windowWidth)
}

// evict drops the weakest windows, the later of equals first, until the rest fit.
func (x *Index) evict() {
	for x.size > indexBytes {
		weakest := 0
		for i, w := range x.windows {
			if w.score <= x.windows[weakest].score {
				weakest = i
			}
		}
		x.floor = max(x.floor, x.windows[weakest].score)
		x.size -= len(x.windows[weakest].text)
		x.windows = slices.Delete(x.windows, weakest, weakest+1)
	}
}

// Edits grows whenever the result of Snapshot changes.
func (x *Index) Edits() int { return x.edits }

// Snapshot cheaply captures what the index holds now. The function that it
// returns may be called on any goroutine, while Add goes on.
func (x *Index) Snapshot() func() []Chunk {
	windows := slices.Clone(x.windows)
	return func() []Chunk {
		chunks := make([]Chunk, len(windows))
		for i, w := range windows {
			chunks[i] = Chunk{w.first, string(w.text)}
		}
		return chunks
	}
}
