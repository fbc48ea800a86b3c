package digest

import (
	"cmp"
	"slices"
)

// A ranking orders the lines of an excerpt by how much a reader needs them.
type ranking struct {
	lines   []line
	order   []int32 // indexes of lines, the most needed first; repeats are left out
	telling int     // how many of them are more than filling
}

const tellingValue = 8

func rank(lines []line) *ranking {
	describe(lines)
	valueFailures(lines)
	valueEnds(lines)
	r := &ranking{lines: lines}
	for i, l := range lines {
		if i == 0 || l.text != lines[i-1].text {
			r.order = append(r.order, int32(i))
		}
	}
	r.sort()
	shown := map[string]float32{}
	for _, i := range r.order {
		if l := &lines[i]; l.value > 1 {
			shown[l.text]++
			l.value /= shown[l.text] * shown[l.text]
			if l.value >= tellingValue {
				r.telling++
			}
		}
	}
	r.sort()
	return r
}

func (r *ranking) sort() {
	slices.SortFunc(r.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(r.lines[b].value, r.lines[a].value), cmp.Compare(a, b))
	})
}

func valueFailures(lines []line) {
	shapes, families := map[uint32]float32{}, map[uint32]float32{}
	for i := range lines {
		l := &lines[i]
		if l.weight <= warningWeight {
			continue
		}
		value := float32(l.weight) * (1 - 0.6*l.routine) / (1 + 0.2*shapes[l.shape] + 0.08*families[l.family])
		shapes[l.shape]++
		families[l.family]++
		l.value = max(l.value, value)
		spread(lines, i, +1, value)
		spread(lines, i, -1, value*0.8)
	}
}

var kindFactors = [...]float32{plain: 0.7, blank: 0.2, passing: 0.1, place: 1, foreign: 0.2, detail: 0.95}

func spread(lines []line, from, step int, value float32) {
	for i := from + step; i >= 0 && i < len(lines) && value > 2 && lines[i].number == lines[i-step].number+step; i += step {
		l := &lines[i]
		if l.weight == warningWeight {
			value *= 0.4
		}
		if l.kind == blank {
			value *= 0.95
		} else {
			value *= 0.92 - 0.4*l.routine
		}
		l.value = max(l.value, value*kindFactors[l.kind])
	}
}

func valueEnds(lines []line) {
	if len(lines) == 0 {
		return
	}
	spread(lines, len(lines)-1, -1, 40)
	for i := range lines {
		l := &lines[i]
		l.value = max(l.value, 1/float32(1+2*(l.number-lines[0].number)), 1/float32(1+lines[len(lines)-1].number-l.number))
	}
}
