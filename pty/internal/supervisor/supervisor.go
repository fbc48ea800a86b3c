package supervisor

import (
	"errors"
	"os"
	"syscall"

	"github.com/chipd/chipd/pty/internal/proc"
)

const linkDescriptor = 3

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		supervise(os.NewFile(linkDescriptor, "link"))
		syscall.Exit(0)
	}
}

func supervise(link *os.File) {
	// A closing terminal sends SIGHUP just when there is cleaning up to do.
	withstand(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	syscall.CloseOnExec(linkDescriptor)
	report := func(kind Kind, value uint32) {
		_, _ = link.Write(Event{kind, value}.frame()) // a server that is gone shows on reading
	}

	o, err := readOrder(link)
	if err != nil {
		return
	}
	shell, err := launch(o)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		report(Failed, uint32(errno))
		return
	}
	report(Started, uint32(shell))

	childless := make(chan struct{})
	go func() {
		if e, _ := ReadEvent(link); e.Kind != release {
			proc.End(os.Getpid(), o.Grace, childless)
		}
		syscall.Exit(0)
	}()
	reap(shell, report)
	close(childless)
	awaitOrphans()
	report(Empty, 0)
}

func launch(o Order) (pid int, err error) {
	if err := prepare(); err != nil {
		return 0, err
	}
	return syscall.ForkExec(o.Path, o.Args, &syscall.ProcAttr{
		Dir:   o.Dir,
		Env:   o.Env,
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Foreground: true},
	})
}

// reap collects children until there are none.
func reap(shell int, report func(Kind, uint32)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid != shell:
			report(Reaped, 0)
		case alone():
			report(ExitedAlone, uint32(status))
		default:
			report(Exited, uint32(status))
			shell = 0 // an orphan may get its id
		}
	}
}
