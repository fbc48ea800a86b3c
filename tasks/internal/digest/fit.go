package digest

import "slices"

// A Result is a text fitted into a budget.
type Result struct {
	Text         string
	OmittedLines int  // what the marked gaps hold
	Cut          bool // anything was left out, also inside a line
}

// Digest returns the whole text if it fits, and otherwise the lines that best
// explain a failure, with the gaps marked. MaxBytes must be at least 128.
func (e *Excerpt) Digest(maxBytes int) Result { return e.fit(maxBytes, e.chooseFailures) }

// Ends is like Digest for a command that has succeeded: it gives the start and
// the end, and between them only the headings of a listing.
func (e *Excerpt) Ends(maxBytes int) Result { return e.fit(maxBytes, e.chooseEnds) }

func (e *Excerpt) fit(maxBytes int, choose func(maxBytes int) *selection) Result {
	if e.complete && len(e.whole) <= maxBytes {
		return Result{Text: e.whole}
	}
	text, omitted := choose(maxBytes).render()
	return Result{Text: text, OmittedLines: omitted, Cut: true}
}

// Essence returns the lines that a digest of maxBytes shows, to store in place
// of the text. Smaller digests can be made from them.
func (e *Excerpt) Essence(maxBytes int) []Chunk {
	s := e.chooseFailures(maxBytes)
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

func (e *Excerpt) chooseFailures(maxBytes int) *selection {
	r := e.ranked()
	s := e.newSelection(r.lines, maxBytes)
	endWidth := max(MarkBytes, maxBytes/12)
	s.addEnd(len(s.lines)-1, -1, endWidth, maxBytes/7)
	s.addEnd(0, +1, endWidth, maxBytes/48)
	s.addHeadings(e.outline.opening(e.first), s.room*3/4)
	width := max(min(maxBytes/3, 240), maxBytes/12)
	s.addAll(r.order[:r.needed], width)
	s.addWhole(r.failures(labelWeight), width, s.oddBytes(r.order[r.needed:]))
	s.addWhole(r.failures(warningWeight+1), width, s.oddBytes(r.order[r.needed:]))
	s.widen(s.room / 4)
	s.addAll(r.order[r.needed:], width)
	s.widen(s.room)
	s.closeSmallGaps()
	return s
}

// chooseEnds takes lines from both ends in turn, so that one gets the room that the other cannot use.
func (e *Excerpt) chooseEnds(maxBytes int) *selection {
	s := e.newSelection(e.ends(), maxBytes)
	width := max(MarkBytes, maxBytes/8)
	s.addHeadings(e.outline.kinds(), s.room)
	head, tail := -1, len(s.lines) // the innermost chosen lines
	headLead := 0                  // bytes that the head has more than the tail
	for head+1 < tail {
		headGoesOn, tailGoesOn := s.adjacent(head, head+1), s.adjacent(tail-1, tail)
		room := s.room
		switch {
		case tailGoesOn && (headLead >= 0 || !headGoesOn) && s.add(tail-1, width):
			tail--
			headLead -= room - s.room
		case headGoesOn && s.add(head+1, width):
			head++
			headLead += room - s.room
		default:
			head = tail
		}
	}
	s.widen(s.room)
	s.closeSmallGaps()
	return s
}

// addHeadings adds each kind of headings that fits in what is left of share.
func (s *selection) addHeadings(kinds [][]Chunk, share int) {
	keep := s.room - share
	for _, kind := range kinds {
		var set []int32
		for _, heading := range kind {
			if i, ok := slices.BinarySearchFunc(s.lines, heading.First, func(l line, n int) int { return l.number - n }); ok {
				set = append(set, int32(i))
			}
		}
		s.addWhole(set, headingWidth, keep)
	}
}

// addWhole adds all lines of a set if that leaves keep bytes free, and otherwise
// none, since a reader could take some for all.
func (s *selection) addWhole(set []int32, width, keep int) {
	trial := s.clone()
	if !slices.ContainsFunc(set, func(i int32) bool { return !trial.add(int(i), width) }) && trial.room >= keep {
		*s = *trial
	}
}

// oddBytes is the size of those of the lines that have some value, are not routine, and are not chosen yet.
func (s *selection) oddBytes(order []int32) (size int) {
	for _, i := range order {
		if l := &s.lines[i]; l.value >= leastValue && l.routine < 0.9 && !s.has(int(i)) {
			size += min(len(l.text), shownBytes) + 1
		}
	}
	return size
}

// addEnd adds the text nearest to one end, and the lines next to it while they
// fit in share.
func (s *selection) addEnd(from, step, width, share int) {
	stop, found := s.room-share, false
	for i := from; i >= 0 && i < len(s.lines); i += step {
		text := s.lines[i].text
		if found && (s.room-len(text) < stop || text == s.lines[i-step].text) {
			return
		}
		found = found || text != ""
		if found {
			s.add(i, width)
		}
	}
}

func (s *selection) addAll(order []int32, width int) {
	const patience = 16 // lines that do not fit, before the rest are given up
	misses := 0
	for _, i := range order {
		if !s.add(int(i), width) {
			misses++
			if misses == patience {
				return
			}
		}
	}
}
