//go:build unix

package supervisor

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/chipd/chipd/pty/internal/proc"
)

// running is this program's file, held open from the start, so that an upgrade
// which replaces or removes it leaves a live server able to start supervisors.
var running = openProgram()

type program struct {
	file *os.File // nil where the kernel keeps it
	err  error

	mu   sync.Mutex
	path string
	info os.FileInfo // of the file that the path should lead to
}

func openProgram() *program {
	p := &program{path: "/proc/self/exe"}
	if !proc.Portable {
		return p
	}
	p.path, p.err = os.Executable()
	if p.err == nil {
		p.file, p.err = os.Open(p.path)
	}
	if p.err == nil {
		p.info, p.err = p.file.Stat()
	}
	return p
}

// executable returns a path to the running program. If its own no longer is
// one, that is a copy in the temporary folder, which the system cleans. The
// sandbox on macOS knows that folder by its name, and keeps commands out of it.
func executable() (string, error) {
	p := running
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file == nil || p.err != nil {
		return p.path, p.err
	}
	if info, err := os.Stat(p.path); err == nil && os.SameFile(info, p.info) {
		return p.path, nil
	}
	err := p.copyOut()
	return p.path, err
}

func (p *program) copyOut() error {
	folder, err := os.MkdirTemp("", "chipd-program")
	if err != nil {
		return err
	}
	// A file cannot be executed while a child that was forked meanwhile has it open for writing.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	copied, err := os.OpenFile(filepath.Join(folder, "chipd"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	defer copied.Close()
	if _, err := io.Copy(copied, io.NewSectionReader(p.file, 0, math.MaxInt64)); err != nil {
		os.RemoveAll(folder)
		return err
	}
	info, err := copied.Stat()
	if err == nil {
		p.path, p.info = copied.Name(), info
	}
	return err
}
