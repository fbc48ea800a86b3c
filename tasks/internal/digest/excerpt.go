// Package digest fits a command's output into a budget, keeping its start, its
// end and the failures in between with what is needed to fix them.
//
// An Index finds failures in a stream. A Collector reduces text of any length
// to a bounded Excerpt, and a digest is a pure function of excerpt and budget.
// The package does no I/O.
package digest

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Reach returns how many bytes at each end of a text a digest of maxBytes
// looks at. It takes few values, so that one excerpt serves many budgets.
func Reach(maxBytes int, textBytes int64) int {
	switch {
	case maxBytes > 256<<10:
		return 1 << 20
	case maxBytes > 64<<10 || textBytes <= 768<<10:
		// Seeing most of a text is what finds the failures that use no known word.
		return 384 << 10
	}
	return 64 << 10
}

// A Range is the lines First to Last. An Index has seen those up to Indexed.
type Range struct{ First, Last, Indexed int }

// A Collector gathers the Excerpt of the lines in a range.
type Collector struct {
	lines        Range
	reach        int
	skipped      map[int]bool
	skippedBytes int64

	next   int    // the number of the line that follows those added
	whole  []byte // all lines, until broken
	broken bool   // some are missing, or they exceed reach

	front allowance
	head  []Chunk
	tail  []Chunk
	index Index

	outline outline
}

// NewCollector starts an excerpt of some lines, for the budgets
// with the given Reach. Lines that are neither added nor skipped become gaps.
func NewCollector(lines Range, reach int) *Collector {
	c := &Collector{lines: lines, next: lines.First, reach: reach}
	c.front = c.endAllowance()
	return c
}

func (c *Collector) endAllowance() allowance {
	return allowance{lines: c.reach / 32, bytes: c.reach, width: c.reach / 4}
}

// Skip leaves out a line of size bytes that the reader already has. It makes no gap.
func (c *Collector) Skip(number, size int) {
	c.skippedBytes += int64(size)
	if c.skipped == nil {
		c.skipped = map[int]bool{}
	}
	c.skipped[number] = true
	if number == c.next {
		c.next++
	}
}

// Add takes whole lines, of which the first has the given number. Numbers
// must grow from call to call. It does not keep lines.
func (c *Collector) Add(first int, lines []byte) {
	c.broken = c.broken || first != c.next || len(c.whole)+len(lines) > c.reach+1
	if c.broken {
		c.whole = nil
	} else {
		c.whole = append(c.whole, lines...)
	}
	c.next = first + countLines(lines)

	taken, _ := c.front.front(lines)
	if len(taken) > 0 {
		c.head = append(c.head, Chunk{first, string(appendLines(nil, taken, c.front.width))})
	}
	c.outline.add(first, taken)
	if len(taken) == len(lines) {
		return
	}
	if c.IsListing() {
		c.outline.add(first+countLines(taken), lines[len(taken):])
	}
	c.addToTail(lines[len(taken):])
	if c.next-1 > c.lines.Indexed {
		c.index.Add(first, lines)
	}
}

// IsListing reports whether the lines so far have headings, such as the files of a
// diff. If so, the excerpt is better for having all lines added, and not only both ends.
func (c *Collector) IsListing() bool { return len(c.outline.kinds()) > 0 }

func (c *Collector) addToTail(lines []byte) {
	want := c.endAllowance()
	taken, count := want.back(lines)
	keep := len(c.tail)
	for ; keep > 0 && !want.spent(); keep-- {
		want.bytes -= len(c.tail[keep-1].Text)
		want.lines -= strings.Count(c.tail[keep-1].Text, "\n")
	}
	text := appendLines(make([]byte, 0, min(len(taken), 2*c.reach)), taken, want.width)
	c.tail = append(slices.Delete(c.tail, 0, keep), Chunk{c.next - count, string(text)})
}

// An Excerpt is the part of a text that digests are made from. It is immutable.
type Excerpt struct {
	first, last  int
	skipped      map[int]bool
	skippedBytes int64
	whole        string
	complete     bool // whole is the entire text
	outline      *outline
	ends         func() []line // and the headings between them
	all          func() []line // the ends, and the failures between them
	ranked       func() *ranking
}

// Excerpt ends the collection. Failures, unless nil, gives what an Index found
// earlier, in lines that need not have been added.
func (c *Collector) Excerpt(failures func() []Chunk) *Excerpt {
	e := &Excerpt{first: c.lines.First, last: c.lines.Last, skipped: c.skipped, skippedBytes: c.skippedBytes, complete: !c.broken && c.next > c.lines.Last}
	e.whole = strings.TrimSuffix(string(c.whole), "\n")
	e.outline = &c.outline
	e.ends = sync.OnceValue(func() []line { return e.split(slices.Concat(c.head, c.tail, slices.Concat(c.outline.kinds()...))) })
	e.all = func() []line {
		chunks := slices.Concat(c.head, c.tail, c.index.Snapshot()())
		if failures != nil {
			chunks = append(chunks, failures()...)
		}
		return e.split(append(chunks, slices.Concat(c.outline.opening(e.first)...)...))
	}
	e.ranked = sync.OnceValue(func() *ranking { return rank(e.all()) })
	return e
}

// Lines yields all that the excerpt holds, in order and with their numbers. It ranks nothing.
func (e *Excerpt) Lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, l := range e.all() {
			if !yield(l.number, l.text) {
				return
			}
		}
	}
}

// SkippedBytes returns the size of the skipped lines.
func (e *Excerpt) SkippedBytes() int64 { return e.skippedBytes }

// split returns the lines of the chunks in order, each from the first chunk that has it.
func (e *Excerpt) split(chunks []Chunk) []line {
	count := 0
	for _, chunk := range chunks {
		count += strings.Count(chunk.Text, "\n")
	}
	lines := make([]line, 0, count)
	for _, chunk := range chunks {
		number := chunk.First
		for text := range strings.Lines(chunk.Text) {
			if number >= e.first && number <= e.last && !e.skipped[number] {
				lines = append(lines, line{number: number, text: strings.TrimSuffix(text, "\n")})
			}
			number++
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.number, b.number) })
	return slices.CompactFunc(lines, func(a, b line) bool { return a.number == b.number })
}
