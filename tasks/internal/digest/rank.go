package digest

import (
	"cmp"
	"math"
	"slices"

	"github.com/chipd/chipd/internal/ruler"
)

// A ranking orders the lines of an excerpt by how much a reader needs them.
type ranking struct {
	lines  []line
	order  []int32 // indexes of lines, the most needed first
	needed int     // how many of them come before the middles of long lines
}

// Values are on the scale of weights: 90 is an error near the end, seen for the first time.
const (
	endValue    = 40 // of the last line, whatever it says
	neededValue = 22
	oddValue    = 20 // of a line that stands out from routine output
	leastValue  = 6  // below this, a line is not worth a gap of its own
)

func rank(lines []line) *ranking {
	for i := range lines {
		lines[i].text = ruler.Shorten(lines[i].text)
	}
	describe(lines)
	valueOddLines(lines)
	valueFailures(lines)
	r := &ranking{lines: lines, order: make([]int32, 0, len(lines))}
	for i := range lines {
		// A run of equal lines collapses into its first.
		if i == 0 || lines[i].text != lines[i-1].text {
			r.order = append(r.order, int32(i))
		}
	}
	r.sort()
	r.discountRepeats()
	valueEnd(lines)
	discountLongLines(lines)
	r.sort()
	for r.needed < len(r.order) && lines[r.order[r.needed]].value >= neededValue {
		r.needed++
	}
	return r
}

// failures returns the lines of at least that weight, one for each text.
func (r *ranking) failures(weight uint8) (set []int32) {
	seen := map[string]bool{}
	for _, i := range r.order {
		if l := &r.lines[i]; l.weight >= weight && !seen[l.text] {
			set, seen[l.text] = append(set, i), true
		}
	}
	return set
}

func (r *ranking) sort() {
	slices.SortFunc(r.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(r.lines[b].value, r.lines[a].value), cmp.Compare(a, b))
	})
}

// discountRepeats lowers each line for the better ones that say the same.
func (r *ranking) discountRepeats() {
	texts, shapes := map[string]float32{}, map[uint32]float32{}
	for _, i := range r.order {
		l := &r.lines[i]
		if l.value < leastValue {
			return
		}
		same, alike := texts[l.text], shapes[l.shape]
		texts[l.text]++
		shapes[l.shape]++
		if l.kind == place || l.kind == detail {
			// Here the numbers are the news.
			alike /= 4
		}
		l.value /= 1 + 3*same*same + alike/2
	}
}

// nearEnd is 1 for the last line, and 1/2 for one that halfBytes follow.
func (l *line) nearEnd(halfBytes float32) float32 { return 1 / (1 + l.bytesAfter/halfBytes) }

// valueOddLines values what breaks the routine, which finds failures that use
// no known word. The more lines do, the less it means.
func valueOddLines(lines []line) {
	var odd float32
	for i := range lines {
		odd += (1 - lines[i].routine) * (1 - lines[i].routine)
	}
	value := oddValue / (1 + odd/64)
	for i := range lines {
		l := &lines[i]
		if follows(lines, i, +1) && lines[i+1].kind == passing && lines[i+1].indent > l.indent {
			continue // the title of a group of passing tests
		}
		l.value = value * (1 - l.routine) * (1 - l.routine) * relevance[l.kind] / relevance[plain]
	}
}

// valueFailures values each failure and the lines around it. Each further
// failure of a kind is worth less, so that all kinds get their turn. So is one
// that the command outlived by long.
func valueFailures(lines []line) {
	warningValue := float32(15)
	if !slices.ContainsFunc(lines, func(l line) bool { return l.kind == place && l.weight > warningWeight }) {
		// No compiler or linter has found an error, so its warnings may be the failure.
		warningValue = 40
	}
	templates, families := map[uint32]float32{}, map[uint32]float32{}
	for i := range lines {
		l := &lines[i]
		value := float32(l.weight)
		switch {
		case l.weight == warningWeight && (hasPlace([]byte(l.text)) || startsWithPosition([]byte(l.text))):
			value = warningValue
		case l.weight <= warningWeight:
			continue
		case l.weight < labelWeight:
			value *= 0.6 - 0.3*l.routine
		}
		family := opening([]byte(l.text[:min(len(l.text), likeBytes)]), 3)
		earlier := max(templates[l.template], families[family])
		templates[l.template]++
		families[family]++
		value /= 1 + 0.15*earlier + (0.1+0.4*l.routine)*sqrt(earlier)
		value *= (1 - 0.25*l.routine) * (0.6 + 0.4*l.nearEnd(30_000))
		if l.kind == foreign && l.weight < labelWeight {
			value /= 2
		}
		if value >= leastValue {
			l.value = max(l.value, value)
			spread(lines, i, +1, value)
			spread(lines, i, -1, value*0.85)
			valueHeadings(lines, i, value*0.85)
		}
	}
}

// relevance is the share of a failure's value that a line next to it gets.
var relevance = [...]float32{plain: 0.72, blank: 0, passing: 0.1, warning: 0.3, place: 1, foreign: 0.3, detail: 0.95, source: 0.6}

// spread passes a failure's value on to the lines in one direction. It fades
// slowly along the failure's own block, and quickly in routine output.
func spread(lines []line, from, step int, value float32) {
	const farthest = 120
	placeShare := float32(1)
	for i := from; value >= leastValue && follows(lines, i, step) && (i-from)*step < farthest; {
		i += step
		l := &lines[i]
		share := relevance[l.kind]
		switch {
		case l.kind == passing || l.kind == warning && lines[from].kind != warning:
			value *= 0.6
		case l.kind == place:
			// Of a long trace, the frames nearest to the failure matter.
			share, placeShare = placeShare, max(0.85*placeShare, 0.4)
			value *= 0.98
		case l.kind != plain || l.indent > lines[from].indent:
			value *= 0.98
		default:
			value *= 0.85 - 0.2*l.routine
			share *= 1 - 0.4*l.routine
		}
		l.value = max(l.value, value*share)
	}
}

// valueHeadings values the lines that an indented failure stands under, such
// as its file or its suite.
func valueHeadings(lines []line, from int, value float32) {
	const farthest = 200
	indent := lines[from].indent
	for i := from; indent > 0 && follows(lines, i, -1) && from-i < farthest; {
		i--
		// Numbers that are aligned to the right indent their line a little.
		if l := &lines[i]; l.kind != blank && l.kind != warning && l.kind != source && (l.indent == 0 || l.indent+1 < indent) {
			if l.kind == passing {
				return
			}
			l.value = max(l.value, value)
			indent, value = l.indent, value*0.7
		}
	}
}

// valueEnd adds to each line for being near the end, where most failures are,
// whatever words they use.
func valueEnd(lines []line) {
	for i := range lines {
		l := &lines[i]
		if l.value < leastValue {
			l.value = 0
		}
		end := endValue * l.nearEnd(2000) * (1 - 0.6*l.routine)
		if l.kind == passing {
			end /= 2
		}
		l.value = max(l.value, end) + min(l.value, end)/2
	}
}

// discountLongLines charges a line for the others that would fit in its room.
func discountLongLines(lines []line) {
	const usualBytes = 100
	for i := range lines {
		if l := &lines[i]; len(l.text) > usualBytes {
			l.value *= sqrt(usualBytes / float32(min(len(l.text), shownBytes)))
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
