//go:build unix

package procfs

import (
	"iter"
	"os"
	"strconv"
)

// NumberedEntries lists the processes, threads or descriptors in a folder such as /proc or /dev/fd.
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

// Descriptors yields those of a process, each with its Target.
func Descriptors(pid int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, fd := range NumberedEntries("/proc/" + strconv.Itoa(pid) + "/fd") {
			if target := Target(pid, fd); target != "" && !yield(fd, target) {
				return
			}
		}
	}
}

// Target names what a descriptor refers to, such as a path or "socket:[INODE]"; "" if it is closed.
func Target(pid, fd int) string {
	target, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/fd/" + strconv.Itoa(fd))
	return target
}
