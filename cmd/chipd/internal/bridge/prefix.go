package bridge

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/chipd/chipd/cmd/chipd/internal/prefix"
	"github.com/chipd/chipd/internal/atomicfile"
)

// installPrefix returns the path of the shell prefix, which is a hard link to this program or a copy of it. So it
// outlasts the removal of chipd, after which every command would fail and every hook would let all pass.
func installPrefix(stateDir string) (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.New("there is none for Windows")
	}
	path := filepath.Join(stateDir, prefix.Name)
	if strings.Contains(path, " -") {
		return "", errors.New(`Claude Code would take the " -" in the state folder's path for a flag`) //nolint:staticcheck // a name
	}
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err == nil {
		err = os.MkdirAll(stateDir, 0o700)
	}
	if err == nil && !isCurrent(path, self) {
		err = replace(path, self)
	}
	if err == nil {
		_, err = exec.LookPath(path) // its file system may allow no programs
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

func isCurrent(path, self string) bool {
	installed, installedErr := os.Stat(path)
	own, ownErr := os.Stat(self)
	return installedErr == nil && ownErr == nil && installed.Size() == own.Size() && installed.ModTime().Equal(own.ModTime())
}

// replace never leaves the path without a program.
func replace(path, self string) error {
	if link := path + "." + rand.Text(); os.Link(self, link) == nil {
		defer os.Remove(link) // it stays if another bridge was quicker
		return os.Rename(link, path)
	}
	info, err := os.Stat(self)
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.Write(path, program, 0o700), os.Chtimes(path, info.ModTime(), info.ModTime()))
}
