package proc

import (
	"os"
	"strconv"
	"syscall"
)

// The fields of /proc/PID/stat, counted from the one after the command's name.
const (
	statState   = 0
	statParent  = 1
	statSession = 3
	statThreads = 17
	statBorn    = 19
)

func scan() []Process {
	var processes []Process
	buf := make([]byte, 1024)
	for _, pid := range NumberedEntries("/proc") {
		fields := readStat("/proc/"+strconv.Itoa(pid)+"/stat", buf)
		if len(fields) <= statBorn {
			continue
		}
		// A process whose first thread has left shows as a zombie while its others run.
		if state := fields[statState][0]; (state == 'Z' || state == 'X') && atoi(fields[statThreads]) <= 1 {
			continue
		}
		processes = append(processes, Process{
			PID: pid, Parent: atoi(fields[statParent]), Session: atoi(fields[statSession]),
			Stopped: fields[statState][0] == 'T', Born: atoi(fields[statBorn]),
		})
	}
	return processes
}

// readStat returns the fields of a stat file that follow the command's name,
// which may itself hold spaces and parentheses; none if the process is gone.
// It avoids os.ReadFile, which would triple the system calls of a scan.
func readStat(path string, buf []byte) [][]byte {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	n, err := syscall.Read(fd, buf)
	if err != nil {
		return nil
	}
	fields := make([][]byte, 0, 64)
	start := 0
	for i, c := range buf[:n] {
		switch {
		case c == ')':
			fields, start = fields[:0], i+2
		case c == ' ' && i > start:
			fields, start = append(fields, buf[start:i]), i+1
		}
	}
	return fields
}

// NumberedEntries lists the processes, threads or descriptors in a /proc folder.
func NumberedEntries(dir string) []int {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(0) // what was read before the process left is still true
	var numbers []int
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil && n >= 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func atoi(field []byte) int {
	n, _ := strconv.Atoi(string(field))
	return n
}
