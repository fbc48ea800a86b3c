package server

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/tasks"
)

// shellPath finds the shell anew for each task, since it may come and go.
func (s *settings) shellPath() (string, error) {
	name := s.shellName()
	if strings.ContainsAny(name, "/"+string(filepath.Separator)) {
		return resolve(s.workspace, name), nil
	}
	if path := s.lookShell(name); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%w: the shell %.200q is not on PATH", tasks.ErrLaunch, name)
}

// lookPath searches the client's PATH, which in a shared host is not this process's.
func (s *settings) lookPath(name string) string {
	search := environment{}.with(s.env).get("PATH") + string(filepath.ListSeparator) + s.environment().get("PATH")
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}
