//go:build unix

package proc

import (
	"os"
	"strconv"
)

// NumberedEntries lists the processes, threads or descriptors in a folder such as /proc.
func NumberedEntries(dir string) (numbers []int) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // what was read before the process left is still true
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil && n >= 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
