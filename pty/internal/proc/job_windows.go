package proc

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// maxMembers is how many of a job's processes are listed. All are ended.
const maxMembers = 1024

// Job holds a process and all its descendants, none of which can leave. They
// are ended when its last handle closes, as when its owner is killed.
type Job windows.Handle

// NewJob returns an empty job. Call Release once.
func NewJob() (Job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	// A crash is to end the process, and not to open a dialog that nobody sees.
	if err := Job(handle).setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION); err != nil {
		windows.Close(handle)
		return 0, err
	}
	return Job(handle), nil
}

func (j Job) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	return setJobLimits(windows.Handle(j), uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// setJobLimits keeps the limits from moving, which x/sys does not see to.
//
//go:uintptrescapes
func setJobLimits(job windows.Handle, limits uintptr, size uint32) error {
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, limits, size)
	return err
}

// Members returns the ids of the live processes.
func (j Job) Members() []int {
	var list struct {
		assigned, listed uint32
		pids             [maxMembers]uintptr
	}
	listJob(windows.Handle(j), uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)))
	pids := make([]int, list.listed)
	for i := range pids {
		pids[i] = int(list.pids[i])
	}
	return pids
}

// listJob keeps the list from moving, as setJobLimits does.
//
//go:uintptrescapes
func listJob(job windows.Handle, list uintptr, size uint32) {
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList, list, size, nil) // if there are more, the list is full
}

// AwaitEmpty reports whether all the processes are gone within the limit.
func (j Job) AwaitEmpty(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); len(j.Members()) > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// Terminate starts to end all the processes, with the exit code.
func (j Job) Terminate(code int) {
	_ = windows.TerminateJobObject(windows.Handle(j), uint32(code)) // Members tells which last
}

// Release closes the job, and lets its processes live on.
func (j Job) Release() {
	_ = j.setLimits(0) // the handle has every right
	windows.Close(windows.Handle(j))
}
