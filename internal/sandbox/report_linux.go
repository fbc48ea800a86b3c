package sandbox

import "slices"

// maxWanted is how many different needs are kept for the advice.
const maxWanted = 64

// add keeps a refusal, unless its target is known or its kind is at the limit.
// The further needs are those that the command would meet next.
func (r *recorder) add(refusal Refusal, further ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, need := range append(further, refusal.Need) {
		if need != "" && len(r.needs) < maxWanted && !slices.Contains(r.needs, need) {
			r.needs = append(r.needs, need)
		}
	}
	alike := 0
	for _, earlier := range r.blocked {
		if earlier.Target == refusal.Target {
			return
		}
		if earlier.Kind == refusal.Kind {
			alike++
		}
	}
	if alike < maxRefusals {
		r.blocked = append(r.blocked, refusal)
	}
}
