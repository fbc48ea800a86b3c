package tasks

import "math"

// workingCapacity is not bound by handles, of which a process may have millions.
func workingCapacity() int { return math.MaxInt32 }
