package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chipd/chipd/internal/filelock"
)

// restoreInterval is how often a host checks that its files are still there.
const restoreInterval = time.Second

// pidFile is in the state folder, and is locked while the host lives. It tells
// clients to wait for a host that has lost its socket instead of starting a second.
type pidFile struct {
	path string
	file *os.File // nil while the state folder is unusable
}

func (p *pidFile) restorePIDFile() {
	if isAt(p.file, p.path) {
		return
	}
	p.file.Close()
	p.file, _ = takeLock(p.path) // the next check tries again
	p.writePID()
}

func (p *pidFile) writePID() {
	if p.file.Truncate(0) == nil {
		fmt.Fprint(p.file, os.Getpid())
	}
}

// takeLock returns the locked file, or nil if another process holds it.
func takeLock(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	err = filelock.TakeFile(file)
	if err == nil && isAt(file, path) {
		return file, nil
	}
	file.Close()
	if errors.Is(err, filelock.ErrHeld) {
		return nil, nil
	}
	return nil, err
}

// isAt reports whether the open file still has the path.
func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}
