package supervisor

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/winpipe"
	"github.com/chipd/chipd/pty/internal/proc"
)

const (
	utf8CodePage = 65001
	modePoll     = 100 * time.Millisecond
	// exitPatience is how long a job may go on counting a shell that has ended.
	exitPatience = 50 * time.Millisecond
	// attachPatience is how long a new process may take to show on the console.
	attachPatience = 350 * time.Millisecond
	consolePoll    = 50 * time.Millisecond
)

var (
	kernel32              = windows.NewLazySystemDLL("kernel32.dll")
	setConsoleCtrlHandler = kernel32.NewProc("SetConsoleCtrlHandler")
	getConsoleProcessList = kernel32.NewProc("GetConsoleProcessList")
)

// The arguments after the version are handles: the link, the job, and the command's output if that is a pipe.
func init() {
	if len(os.Args) == 0 || os.Args[0] != name {
		return
	}
	if len(os.Args) < 4 || len(os.Args) > 5 || os.Args[1] != version {
		syscall.Exit(statusOtherVersion)
	}
	var handles [3]windows.Handle
	for i, text := range os.Args[2:] {
		number, _ := strconv.Atoi(text) // no handle is zero
		handles[i] = windows.Handle(number)
	}
	if link, err := winpipe.Open(handles[0]); err == nil {
		(&supervisor{link: link, job: proc.Job(handles[1]), pipe: handles[2]}).serve()
	}
	syscall.Exit(0)
}

// supervisor does what only a process on the command's console can.
type supervisor struct {
	job  proc.Job
	pipe windows.Handle // zero if the command writes to the console

	reporting sync.Mutex
	link      io.ReadWriter
}

// serve returns when the link closes. Unless the server has released the job,
// that ends with the last handle, which is ours.
func (s *supervisor) serve() {
	requests := gob.NewDecoder(s.link)
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		switch {
		case r.Interrupt:
			_ = windows.GenerateConsoleCtrlEvent(windows.CTRL_C_EVENT, 0) // fails only without a console
		case r.Run != nil:
			if err := s.start(*r.Run); err != nil {
				errno, _ := errors.AsType[syscall.Errno](err)
				s.report(Event{Kind: Failed, Value: uint32(errno)})
				return
			}
		}
	}
}

func (s *supervisor) report(e Event) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	_ = writeEvent(s.link, e) // a server that is gone shows on reading
}

func (s *supervisor) start(order Order) error {
	input, output, err := s.standardHandles()
	if err != nil {
		return err
	}
	if err := errors.Join(windows.SetConsoleCP(utf8CodePage), windows.SetConsoleOutputCP(utf8CodePage)); err != nil {
		return err
	}
	ignoreCtrlC(false) // the shell inherits this
	shell, err := creation{
		path: order.Path, commandLine: order.CommandLine, dir: order.Dir, env: order.Env, flags: windows.CREATE_SUSPENDED,
		input: input, output: output, inherited: []windows.Handle{input, output}, job: windows.Handle(s.job),
	}.create()
	if err != nil {
		return err
	}
	ignoreCtrlC(true)
	if _, err := windows.ResumeThread(shell.Thread); err != nil {
		return err
	}
	s.report(Event{Kind: Started, Value: shell.ProcessId})
	go s.follow(shell.Process)
	go s.followInputMode(input)
	return nil
}

// standardHandles opens them by name: the first process on a pseudoconsole may have none.
func (s *supervisor) standardHandles() (input, output windows.Handle, err error) {
	if s.pipe != 0 {
		input, err = openDevice(os.DevNull)
		return input, s.pipe, err
	}
	input, err = openDevice("CONIN$")
	if err != nil {
		return 0, 0, err
	}
	output, err = openDevice("CONOUT$")
	return input, output, err
}

func openDevice(name string) (windows.Handle, error) {
	const access, sharing = windows.GENERIC_READ | windows.GENERIC_WRITE, windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE
	return windows.CreateFile(windows.StringToUTF16Ptr(name), access, sharing, nil, windows.OPEN_EXISTING, 0, 0)
}

func ignoreCtrlC(ignore bool) {
	var add uintptr
	if ignore {
		add = 1
	}
	_, _, _ = setConsoleCtrlHandler.Call(0, add) // without a handler it only sets a flag
}

// followInputMode polls, since nothing tells of a change. The server does not
// ask instead, because a console answers nobody while its output is not read.
func (s *supervisor) followInputMode(input windows.Handle) {
	var mode, reported uint32
	for first := true; windows.GetConsoleMode(input, &mode) == nil; first = false {
		if first || mode != reported {
			s.report(Event{Kind: InputMode, Value: mode})
			reported = mode
		}
		time.Sleep(modePoll)
	}
}

// follow reports the end of the shell, then that of the last process on the
// console, and ends the supervisor. Processes that have left the console are daemons.
func (s *supervisor) follow(shell windows.Handle) {
	var code uint32
	if _, err := windows.WaitForSingleObject(shell, windows.INFINITE); err != nil || windows.GetExitCodeProcess(shell, &code) != nil {
		syscall.Exit(1)
	}
	if s.job.AwaitEmpty(exitPatience) {
		s.report(Event{Kind: ExitedAlone, Value: code})
		syscall.Exit(0)
	}
	s.report(Event{Kind: Exited, Value: code})
	for lastShared := time.Now(); len(s.job.Members()) > 0 && time.Since(lastShared) < attachPatience; {
		time.Sleep(consolePoll)
		if sharesConsole() {
			lastShared = time.Now()
		}
	}
	s.report(Event{Kind: Empty})
	syscall.Exit(0)
}

func sharesConsole() bool {
	var pids [2]uint32
	count, _, _ := getConsoleProcessList.Call(uintptr(unsafe.Pointer(&pids)), uintptr(len(pids)))
	return count > 1
}
