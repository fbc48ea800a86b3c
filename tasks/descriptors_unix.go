//go:build unix

package tasks

import "syscall"

const (
	// descriptorsPerTask are a working task's terminal, its supervisor's link, its
	// log, and one for a moment's use.
	descriptorsPerTask = 4
	// leastSpareDescriptors are kept for clients, records and reading logs; under
	// a larger limit a quarter is.
	leastSpareDescriptors = 24
)

// workingCapacity returns how many tasks can work at once and leave the process
// enough descriptors to serve them.
func workingCapacity() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return MaxWorking
	}
	all := int(min(limit.Cur, 1<<20))
	spare := max(all/4, leastSpareDescriptors)
	return max((all-spare)/descriptorsPerTask, 1)
}
