package chips

import (
	"cmp"
	"slices"
	"time"

	"github.com/chipd/chipd/tasks"
)

// The sizes of an attachment's fenced blocks, in bytes.
const (
	minDigest      = 128
	minOutputSize  = 3*minDigest + fenceCost // holds the smallest digest, whatever fences it needs
	reminderSize   = 128
	minCommandSize = 320
	maxCommandSize = 8 << 10
	failureWeight  = 3 // how much more room a failure gets than another result
)

func weight(s tasks.Snapshot) int {
	if s.Status() == tasks.Failed {
		return failureWeight
	}
	return 1
}

// admit drafts the results that can have a useful minimum within maxBytes,
// taking failures first. It returns them in their order, and the bytes left.
func admit(results []Result, maxBytes int, now time.Time) (drafts []*draft, spare int) {
	commandSize := min(max(maxBytes/5/max(len(results), 1), min(minCommandSize, maxBytes/6)), maxCommandSize)
	spare = maxBytes + len(attachmentSeparator)
	drafts = make([]*draft, len(results))
	first := true
	for _, w := range []int{failureWeight, 1} {
		for i, r := range results {
			if weight(r.Task) != w {
				continue
			}
			d := &draft{Result: r, opening: opening(r, commandSize, now)}
			room := spare - len(d.opening) - len(aboutGap) - len(attachmentSeparator)
			if room < fenceCost {
				continue
			}
			// Asking for less would pass off a digest below the minimum as a small output.
			d.output = d.digest(max(room, 4*minOutputSize))
			d.wanted = len(fenced(d.output))
			d.size = min(d.wanted, minOutputSize*min(w, 2))
			if first {
				d.size = min(d.size, max(room, minDigest+fenceCost))
			}
			if d.size <= room {
				drafts[i], spare, first = d, room-d.size, false
			}
		}
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return d == nil }), spare
}

// share hands out spare bytes by weight. The most modest drafts go first, so
// that what they do not need is left for the others.
func share(drafts []*draft, spare int) {
	weights := 0
	for _, d := range drafts {
		weights += weight(d.Task)
	}
	byNeed := slices.SortedStableFunc(slices.Values(drafts), func(a, b *draft) int {
		return cmp.Compare((a.wanted-a.size)*weight(b.Task), (b.wanted-b.size)*weight(a.Task))
	})
	for _, d := range byNeed {
		extra := min(d.wanted-d.size, spare*weight(d.Task)/weights)
		d.size += extra
		spare -= extra
		weights -= weight(d.Task)
	}
}
