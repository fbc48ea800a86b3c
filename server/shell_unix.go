//go:build unix

package server

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/chipd/chipd/tasks"
)

const versionLimit = 2 * time.Second

var versionNumber = regexp.MustCompile(`\d+\.\d+`)

// utf8Locale is one that the system has without any being installed.
func utf8Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// shellName is the option, or else the path of the default shell.
func (s *settings) shellName() string {
	if s.shell != "" {
		return s.shell
	}
	for _, name := range []string{"bash", "sh"} {
		if path := s.lookPath(name); path != "" {
			return path
		}
	}
	return "/bin/sh"
}

// shellPath finds the shell anew for each task, since it may come and go.
func (s *settings) shellPath() (string, error) {
	name := s.shellName()
	if strings.Contains(name, "/") {
		return resolve(s.workspace, name), nil
	}
	if path := s.lookPath(name); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%w: the shell %.200q is not on PATH", tasks.ErrLaunch, name)
}

// lookPath searches the client's PATH, which in a shared host is not this process's.
func (s *settings) lookPath(name string) string {
	search := s.environment()["PATH"]
	if own := s.env["PATH"]; own != nil {
		search = *own + ":" + search
	}
	for _, dir := range filepath.SplitList(search) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// describeShell names the shell for a model, with its version where the dialect
// depends on that. It waits for the login shell, and runs this one to ask.
func (s *settings) describeShell(ctx context.Context) string {
	s.awaitLogin(ctx, loginLimit)
	name := filepath.Base(s.shellName())
	path, err := s.shellPath()
	if err != nil || !strings.HasPrefix(name, "bash") && !strings.HasPrefix(name, "zsh") && name != "fish" {
		return fmt.Sprintf("a non-interactive shell (%s -c)", name)
	}
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.WaitDelay = 50 * time.Millisecond
	printed, _ := cmd.Output() // then the version goes unsaid
	version := cmp.Or(string(versionNumber.Find(printed)), "of unknown version")
	if name == "bash" && strings.HasPrefix(version, "3.") {
		version += ", which has no &>>, mapfile or declare -A"
	}
	return fmt.Sprintf("a non-interactive %s %s (%[1]s -c)", name, version)
}
