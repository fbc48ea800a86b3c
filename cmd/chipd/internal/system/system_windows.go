package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/winpipe"
)

// EnclosingTasks names the innermost task whose cancel would end this process.
// It goes by the task's variable, since Windows forgets a parent that has ended.
func EnclosingTasks() []string {
	if id := os.Getenv("CHIPD_TASK_ID"); id != "" {
		return []string{id}
	}
	return nil
}

// Arguments returns a process's command line, or nil if it is hidden.
func Arguments(pid int) []string {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return nil
	}
	defer windows.Close(handle)
	line := new(struct {
		windows.NTUnicodeString
		_ [1 << 15]uint16 // room for the longest, to which that points
	})
	if windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(line), uint32(unsafe.Sizeof(*line)), nil) != nil {
		return nil
	}
	words, _ := windows.DecomposeCommandLine(line.String()) // nil if it fails
	return words
}

func lookUp(pid int) (process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return process{}, err
	}
	defer windows.Close(handle)
	var born, unused windows.Filetime
	var basics windows.PROCESS_BASIC_INFORMATION
	err = errors.Join(
		windows.GetProcessTimes(handle, &born, &unused, &unused, &unused),
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basics), uint32(unsafe.Sizeof(basics)), nil),
	)
	return process{pid: pid, parent: int(basics.InheritedFromUniqueProcessId), born: born.Nanoseconds()}, err
}

// Detach keeps the keys and the closing of this process's console from the command.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | leaveJob()}
}

// leaveJob takes a child out of a job that would end it with this process, where the job permits that.
func leaveJob() (flag uint32) {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	err := queryOwnJob(uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	if err != nil || limits.BasicLimitInformation.LimitFlags&windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK == 0 {
		return 0
	}
	return windows.CREATE_BREAKAWAY_FROM_JOB
}

// queryOwnJob keeps the limits from moving, which x/sys does not see to.
//
//go:uintptrescapes
func queryOwnJob(limits uintptr, size uint32) error {
	return windows.QueryInformationJobObject(0, windows.JobObjectExtendedLimitInformation, limits, size, nil)
}

// UntilToldToEnd returns a context that ends on Ctrl-C, or when the console or the session closes.
func UntilToldToEnd() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}

// IsBrokenPipe reports whether a write failed because its reader has gone.
func IsBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}

// Confinement tells users apart, and a program that runs as administrator from one that does not.
func Confinement() string { return fmt.Sprint(winpipe.CurrentAccount()) }

// Umask is nil, since Windows has none.
func Umask() *int { return nil }
