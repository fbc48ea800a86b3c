package system

import (
	"encoding/binary"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	getTermios, setTermios, setTermiosAndFlush = unix.TIOCGETA, unix.TIOCSETA, unix.TIOCSETAF

	unreadBytes = 0x4004667f // FIONREAD, which x/sys lacks here
)

// EnclosingTasks names none: without a subreaper, no cancel reaches a process
// that has left both its parent and its session.
func EnclosingTasks() []string { return nil }

// Arguments returns a process's command line, or nil if it is hidden.
func Arguments(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid) // a count, the program, padding, the arguments, the environment
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(int(binary.NativeEndian.Uint32(raw)), len(words))]
}

func lookUp(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	return process{pid: pid, parent: int(info.Eproc.Ppid), born: info.Proc.P_starttime.Nano()}, nil
}

// Confinement is the same for two processes unless one says that it is in a sandbox, which
// the system does not tell. An agent's sandbox opens the folder that it was started in.
func Confinement() string {
	for _, marker := range []string{"APP_SANDBOX_CONTAINER_ID", "SANDBOX", "SANDBOX_RUNTIME", "CODEX_SANDBOX"} {
		if value := os.Getenv(marker); value != "" {
			folder, _ := os.Getwd()
			return marker + value + folder
		}
	}
	return ""
}
