package digest

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A selection is a set of lines, each with the width it is shown at.
type selection struct {
	*Excerpt
	lines  []line
	widths []int32
	chosen []uint64 // a bit for each line
	order  []int    // the chosen lines that are clipped, the most useful first
	room   int      // bytes still free

	loneWidth int // of a line that is shown only because both its neighbours are
}

func (e *Excerpt) newSelection(lines []line, maxBytes int) *selection {
	n := len(lines)
	s := &selection{Excerpt: e, lines: lines, widths: make([]int32, n), chosen: make([]uint64, n/64+1)}
	s.loneWidth = max(MarkBytes, min(maxBytes/16, 160))
	// Every line and marker is charged for a "\n", but the last has none.
	s.room = maxBytes + 1 - s.gapCost(-1, n)
	return s
}

func (s *selection) clone() *selection {
	c := *s
	c.widths, c.chosen, c.order = slices.Clone(s.widths), slices.Clone(s.chosen), slices.Clone(s.order)
	return &c
}

func (s *selection) has(i int) bool { return s.chosen[i/64]&(1<<(i%64)) != 0 }

// add chooses line i, clipped to width, and reports whether there was room.
func (s *selection) add(i, width int) bool {
	if s.has(i) {
		return true
	}
	size := len(s.lines[i].text)
	if size <= width+MarkBytes/2 && width > MarkBytes {
		width = size
	}
	width = min(width, size)
	before, after := s.before(i), s.after(i)
	cost := width + 1 + s.gapCost(before, i) + s.gapCost(i, after) - s.gapCost(before, after)
	if cost > s.room {
		return false
	}
	s.room -= cost
	s.chosen[i/64] |= 1 << (i % 64)
	s.widths[i] = int32(width)
	if width < size {
		s.order = append(s.order, i)
	}
	return true
}

// widen shares some bytes among the clipped lines.
func (s *selection) widen(share int) {
	for k, i := range s.order {
		more := min(share/(len(s.order)-k), len(s.lines[i].text)-int(s.widths[i]))
		s.widths[i] += int32(more)
		s.room -= more
		share -= more
	}
}

// before returns the nearest chosen line before i, or -1.
func (s *selection) before(i int) int {
	word := i / 64
	for set := s.chosen[word] & (1<<(i%64) - 1); ; set = s.chosen[word] {
		if set != 0 {
			return word*64 + bits.Len64(set) - 1
		}
		word--
		if word < 0 {
			return -1
		}
	}
}

// after returns the nearest chosen line after i, or len(s.lines).
func (s *selection) after(i int) int {
	i++
	word := i / 64
	for set := s.chosen[word] &^ (1<<(i%64) - 1); ; set = s.chosen[word] {
		if set != 0 {
			return word*64 + bits.TrailingZeros64(set)
		}
		word++
		if word == len(s.chosen) {
			return len(s.lines)
		}
	}
}

// gap returns the numbers of the first and last line left out between lines a
// and b, which may lie just outside s.lines. With none, last is less than first.
func (s *selection) gap(a, b int) (first, last int) {
	first, last = s.first, s.last
	if a >= 0 {
		first = s.lines[a].number + 1
	}
	if b < len(s.lines) {
		last = s.lines[b].number - 1
	}
	for first <= last && s.skipped[first] {
		first++
	}
	for first <= last && s.skipped[last] {
		last--
	}
	return first, last
}

func (s *selection) adjacent(a, b int) bool {
	first, last := s.gap(a, b)
	return last < first
}

// smallGap returns the size of the lines between a and b, if they are to be
// shown in place of a marker: one line, or a few that it would hardly shorten.
func (s *selection) smallGap(a, b int) (size int, small bool) {
	const smallBytes = 128 // four times a marker, and they keep the reader in context
	first, last := s.gap(a, b)
	if last-first+1 != b-a-1 {
		return 0, false
	}
	if first == last {
		return min(len(s.lines[a+1].text), s.loneWidth) + 1, true
	}
	limit := min(smallBytes, s.loneWidth)
	for i := a + 1; i < b && size <= limit; i++ {
		size += len(s.lines[i].text) + 1
	}
	return size, size <= limit
}

func (s *selection) gapCost(a, b int) int {
	if size, small := s.smallGap(a, b); small {
		return size
	}
	return len(s.appendMarker(make([]byte, 0, 64), a, b))
}

// closeSmallGaps chooses the lines that gapCost has been charging for. It is the last step.
func (s *selection) closeSmallGaps() {
	for a := -1; a < len(s.lines); {
		b := s.after(a)
		_, small := s.smallGap(a, b)
		for i := a + 1; small && i < b; i++ {
			s.chosen[i/64] |= 1 << (i % 64)
			s.widths[i] = int32(s.loneWidth)
		}
		a = b
	}
}

func (s *selection) appendMarker(dst []byte, a, b int) []byte {
	first, last := s.gap(a, b)
	if last < first {
		return dst
	}
	dst = strconv.AppendInt(append(dst, "[... lines "...), int64(first), 10)
	return append(strconv.AppendInt(append(dst, '-'), int64(last), 10), " omitted ...]\n"...)
}

func (s *selection) appendLine(dst []byte, i int) []byte {
	return AppendClipped(dst, []byte(s.lines[i].text), int(s.widths[i]))
}

func (s *selection) render() (text string, omitted int) {
	var out []byte
	for a := -1; a < len(s.lines); {
		b := s.after(a)
		first, last := s.gap(a, b)
		omitted += max(0, last-first+1)
		out = s.appendMarker(out, a, b)
		if b < len(s.lines) {
			out = append(s.appendLine(out, b), '\n')
		}
		a = b
	}
	return strings.TrimSuffix(string(out), "\n"), omitted
}
