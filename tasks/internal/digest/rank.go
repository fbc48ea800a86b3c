package digest

import (
	"cmp"
	"math"
	"slices"
)

// A ranking orders the lines of an excerpt by how much a reader needs them.
type ranking struct {
	lines  []line
	order  []int32 // indexes of lines, the most needed first
	needed int     // how many of them come before the middles of long lines
}

// Values are on the scale of weights: 100 is a fatal error, seen for the first time.
const (
	neededValue = 22
	endValue    = 40 // as if the output ended with a failure of this weight
	oddValue    = 20 // of a line that stands out from routine output
	leastValue  = 6  // below this, a line is not worth a gap of its own
)

func rank(lines []line) *ranking {
	describe(lines)
	valueOddLines(lines)
	valueFailures(lines)
	if len(lines) > 0 {
		spread(lines, len(lines)-1, -1, endValue)
	}
	r := &ranking{lines: lines, order: make([]int32, 0, len(lines))}
	for i := range lines {
		// A run of equal lines collapses into its first.
		if i == 0 || lines[i].text != lines[i-1].text {
			r.order = append(r.order, int32(i))
		}
	}
	r.sort()
	r.discountRepeats()
	valueFilling(lines)
	r.sort()
	return r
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
		if l.value /= 1 + same*same + 0.25*alike; l.value >= neededValue {
			r.needed++
		}
	}
}

// valueOddLines values what breaks the routine, which finds failures that use no known word.
func valueOddLines(lines []line) {
	var routine float32
	for i := range lines {
		routine += lines[i].routine / float32(len(lines))
	}
	for i := range lines {
		l := &lines[i]
		if follows(lines, i, +1) && lines[i+1].kind == passing && lines[i+1].indent > l.indent {
			continue // the title of a group of passing tests
		}
		l.value = oddValue * min(1, 1.5*routine) * (1 - l.routine) * (1 - l.routine) * relevance[l.kind] / relevance[plain]
	}
}

// valueFailures values each failure and the lines around it. Each further
// failure of a kind is worth less, so that all kinds get their turn.
func valueFailures(lines []line) {
	const headingBytes = 24 // a line this short, such as "Failure:", does not say which failure it is
	texts, shapes := map[string]float32{}, map[uint32]float32{}
	templates, families := map[uint32]float64{}, map[uint32]float64{}
	for i := range lines {
		l := &lines[i]
		if l.weight <= warningWeight {
			continue
		}
		kin := max(templates[l.template], families[l.family]/2)
		earlier := (0.15 + 0.9*l.routine) * float32(math.Sqrt(kin))
		if len(l.text) > headingBytes {
			earlier += 0.3*texts[l.text] + 0.1*shapes[l.shape]
		}
		texts[l.text]++
		shapes[l.shape]++
		templates[l.template]++
		families[l.family]++
		value := float32(l.weight) / (1 + earlier)
		if l.weight >= labelWeight {
			value *= 1 - 0.25*l.routine
		} else {
			value *= 1 - 0.7*l.routine
		}
		if value >= leastValue {
			valueFailure(lines, i, value)
		}
	}
}

func valueFailure(lines []line, i int, value float32) {
	l := &lines[i]
	if l.kind == foreign && l.weight < labelWeight {
		value /= 2
	}
	l.value = max(l.value, value)
	if l.kind == place {
		// It says where by itself, so it needs its neighbours less.
		value *= 0.8
	}
	spread(lines, i, +1, value)
	spread(lines, i, -1, value*0.85)
	valueHeadings(lines, i, value*0.85)
}

// relevance is the share of a failure's value that a line next to it gets.
var relevance = [...]float32{plain: 0.72, blank: 0, passing: 0.1, warning: 0.15, place: 1, foreign: 0.15, detail: 0.95, source: 0.45}

// spread passes a failure's value on to the lines in one direction. It fades
// slowly along the failure's own block, and quickly in routine output.
func spread(lines []line, from, step int, value float32) {
	const farthest, usualBytes = 120, 120
	placeShare := float32(1)
	for i := from; value >= leastValue && follows(lines, i, step) && (i-from)*step < farthest; {
		i += step
		l := &lines[i]
		inside := l.indent > lines[from].indent
		share := relevance[l.kind]
		switch {
		case l.kind == blank:
			value *= 0.96
		case l.kind == passing || l.kind == warning:
			value *= 0.55
		case l.kind == foreign || l.kind == source:
			value *= 0.985
		case l.kind == place:
			// Of a long trace, the frames nearest to the failure matter.
			share, placeShare = placeShare, max(0.75*placeShare, 0.2)
			value *= 0.97
		case namesFrame(lines, i):
			share *= relevance[lines[i+1].kind] * placeShare * 0.8
		case inside || l.kind == detail:
			value *= 0.95 - 0.1*l.routine
		default:
			value *= 0.92 - 0.4*l.routine
			share *= 1 - 0.4*l.routine
		}
		if len(l.text) > usualBytes {
			share *= float32(math.Pow(usualBytes/float64(min(len(l.text), 4*usualBytes)), 0.3))
		}
		l.value = max(l.value, value*share)
	}
}

// namesFrame recognises the first half of a stack frame that takes two lines.
func namesFrame(lines []line, i int) bool {
	isFrame := func(l *line) bool { return (l.kind == place || l.kind == foreign) && l.indent > lines[i].indent }
	return follows(lines, i, +1) && follows(lines, i, -1) && isFrame(&lines[i+1]) && isFrame(&lines[i-1])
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

// valueFilling orders the lines that nothing speaks for by how near they are to
// the start or the end. A line of punctuation goes with the line above it.
func valueFilling(lines []line) {
	for i := range lines {
		l := &lines[i]
		if l.kind == blank && l.text != "" && follows(lines, i, -1) && lines[i-1].kind != blank {
			l.value = min(lines[i-1].value/2, neededValue-1)
		}
		if l.value < leastValue {
			l.value = 1 / float32(1+min(2*(l.number-lines[0].number), lines[len(lines)-1].number-l.number))
		}
	}
}
