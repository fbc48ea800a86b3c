package host

import (
	"os"
	"path/filepath"
	"runtime/debug"
)

// maxLog is the size at which the log becomes the one older log that is kept.
const maxLog = 512 << 10

// boundedLog is the host's log file. slog serialises the writes.
type boundedLog struct {
	path string
	file *os.File
}

func (l *boundedLog) Write(p []byte) (int, error) {
	info, err := os.Stat(l.path)
	full := err == nil && info.Size()+int64(len(p)) > maxLog
	if err != nil || full || l.file == nil {
		if err := l.reopen(full); err != nil {
			return 0, err
		}
	}
	return l.file.Write(p)
}

func (l *boundedLog) reopen(full bool) error {
	if l.file != nil { // Windows renames no open file
		l.file.Close()
		l.file = nil
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{}) // closes its copy, and cannot fail
	}
	if full {
		if err := os.Rename(l.path, l.path+".old"); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l.file = file
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}
