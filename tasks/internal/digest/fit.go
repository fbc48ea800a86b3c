package digest

import (
	"math/bits"
	"strconv"
	"strings"
)

// A Result is a text fitted into a budget.
type Result struct {
	Text         string
	OmittedLines int  // what the marked gaps hold
	Cut          bool // anything was left out, also inside a line
}

// Digest returns the whole text if it fits, and otherwise its most useful
// lines with the gaps marked. MaxBytes must be at least 128.
func (e *Excerpt) Digest(maxBytes int) Result {
	if e.complete && len(e.whole) <= maxBytes {
		return Result{Text: e.whole}
	}
	text, omitted := e.choose(maxBytes).render()
	return Result{Text: text, OmittedLines: omitted, Cut: true}
}

// Essence returns the lines that a digest of maxBytes shows, to store in place
// of the text. Smaller digests can be made from them.
func (e *Excerpt) Essence(maxBytes int) []Chunk {
	s := e.choose(maxBytes)
	var chunks []Chunk
	var text []byte
	for i := s.after(-1); i < len(s.lines); {
		first := s.lines[i].number
		for next := first; i < len(s.lines) && s.lines[i].number == next; i, next = s.after(i), next+1 {
			text = append(s.appendLine(text, i), '\n')
		}
		chunks, text = append(chunks, Chunk{first, string(text)}), text[:0]
	}
	return chunks
}

// A selection is a set of lines, each with the width it is shown at.
type selection struct {
	*Excerpt
	lines  []line
	widths []int32
	chosen []uint64 // a bit for each line
	order  []int    // the chosen lines that are clipped, the most useful first
	room   int      // bytes still free
}

func (e *Excerpt) choose(maxBytes int) *selection {
	r := e.ranked()
	n := len(r.lines)
	s := &selection{Excerpt: e, lines: r.lines, widths: make([]int32, n), chosen: make([]uint64, n/64+1)}
	// Every line and marker is charged for a "\n", but the last has none.
	s.room = maxBytes + 1 - s.gapCost(-1, n)

	endWidth := max(MarkBytes, maxBytes/12)
	s.addRun(n-1, -1, endWidth, maxBytes/12)
	s.addRun(0, +1, endWidth, maxBytes/24)
	width := max(min(maxBytes/3, 240), maxBytes/12)
	s.addAll(r.order[:r.needed], width)
	s.widen(s.room / 2)
	s.addAll(r.order[r.needed:], width)
	s.widen(s.room)
	return s
}

// addRun adds the text nearest to one end, and the lines next to it while they
// fit in share.
func (s *selection) addRun(from, step, width, share int) {
	stop, found := s.room-share, false
	for i := from; i >= 0 && i < len(s.lines); i += step {
		text := s.lines[i].text
		if found && (s.room-len(text) < stop || text == s.lines[i-step].text) {
			return
		}
		if found = found || text != ""; found {
			s.add(i, width)
		}
	}
}

func (s *selection) addAll(order []int32, width int) {
	const patience = 16 // lines that do not fit, before the rest are given up
	misses := 0
	for _, i := range order {
		if !s.add(int(i), width) {
			if misses++; misses == patience {
				return
			}
		}
	}
}

// add chooses line i, clipped to width, and reports whether there was room.
func (s *selection) add(i, width int) bool {
	if s.chosen[i/64]&(1<<(i%64)) != 0 {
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
		if word--; word < 0 {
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
		if word++; word == len(s.chosen) {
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

// filling appends what stands between lines a and b: a marker, or the lines
// themselves where they are no longer than that. It counts the lines left out.
func (s *selection) filling(dst []byte, a, b int) (text []byte, omitted int) {
	first, last := s.gap(a, b)
	if last < first {
		return dst, 0
	}
	text = strconv.AppendInt(append(dst, "[... lines "...), int64(first), 10)
	text = append(strconv.AppendInt(append(text, '-'), int64(last), 10), " omitted ...]\n"...)
	if omitted = last - first + 1; omitted != b-a-1 {
		return text, omitted
	}
	room := len(text) - len(dst)
	for i := a + 1; i < b; i++ {
		if room -= len(s.lines[i].text) + 1; room < 0 {
			return text, omitted
		}
	}
	for i := a + 1; i < b; i++ {
		dst = append(append(dst, s.lines[i].text...), '\n')
	}
	return dst, 0
}

func (s *selection) gapCost(a, b int) int {
	text, _ := s.filling(make([]byte, 0, 64), a, b)
	return len(text)
}

func (s *selection) appendLine(dst []byte, i int) []byte {
	return AppendClipped(dst, []byte(s.lines[i].text), int(s.widths[i]))
}

func (s *selection) render() (text string, omitted int) {
	var out []byte
	for a := -1; a < len(s.lines); {
		b := s.after(a)
		var n int
		out, n = s.filling(out, a, b)
		omitted += n
		if b < len(s.lines) {
			out = append(s.appendLine(out, b), '\n')
		}
		a = b
	}
	return strings.TrimSuffix(string(out), "\n"), omitted
}
