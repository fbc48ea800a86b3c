package digest

import (
	"math"
	"math/bits"
)

const (
	baseScore  = 1000 // keeps every failure's score above 0
	maxRepeats = 12   // of one shape, after which it is no longer looked at
)

// A scorer rates the lines of a stream for an Index. It remembers roughly, in
// fixed room, how often lines of a kind have come.
type scorer struct {
	shapes, leads tally
	signals       [len(signals)][2]uint32 // as prose, as a label
}

// A tally counts hashes; one that collides with another takes its place.
type tally [512]struct{ hash, count uint32 }

func (t *tally) add(hash uint32) uint32 {
	slot := &t[hash*0x9E3779B1>>23]
	if slot.hash != hash {
		slot.hash, slot.count = hash, 0
	}
	return increment(&slot.count)
}

func increment(count *uint32) uint32 {
	*count = min(*count+1, math.MaxInt32)
	return *count
}

// score is higher for a strong failure, and for one unlike those before it. At
// and signal are the line's first hit. This runs for every line with a hit, so
// the cheap tests come first, and it gives 0 as soon as floor is out of reach.
func (s *scorer) score(line []byte, at, signal, floor int) int {
	if len(line) > gradedBytes {
		line = AppendClipped(make([]byte, 0, gradedBytes), line, gradedBytes)
		at, signal = sharedScanner().find(line, 0)
	}
	weight, signal := strongest(line, at, signal)
	if weight <= warningWeight {
		return 0
	}
	label := 0
	if weight == signals[signal].label {
		label = 1
	}
	score := baseScore - 2*bits.Len32(increment(&s.signals[signal][label]))
	if score+weight <= floor {
		return 0
	}
	repeats := s.shapes.add(roughShape(line))
	if repeats > maxRepeats {
		return 0
	}
	score -= 5*bits.Len32(repeats) + 5*bits.Len32(s.leads.add(opening(line, 1)))
	if score+weight <= floor {
		return 0
	}
	weight = grade(line)
	if weight <= warningWeight {
		return 0
	}
	return score + weight
}

// strongest returns the heaviest signal in a line from one hit on, without
// looking at the line as a whole.
func strongest(line []byte, at, hit int) (weight, signal int) {
	for at >= 0 {
		w := weigh(line, at, &signals[hit])
		if signals[hit].word == goPlace {
			w = max(weighForm(trimBlanks(line), 0), w)
		}
		if w > weight {
			weight, signal = w, hit
		}
		if weight >= labelWeight {
			break
		}
		at, hit = sharedScanner().find(line, at+len(signals[hit].word))
	}
	return weight, signal
}
