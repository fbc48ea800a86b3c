//go:build unix

package server

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/chipd/chipd/internal/lazy"
)

const versionLimit = 5 * time.Second

var versionNumber = lazy.Regexp(`\d+\.\d+`)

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

func (s *settings) lookShell(name string) string { return s.lookPath(name) }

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
	cmd.WaitDelay = time.Second // a busy machine may be that late in reading the answer
	printed, _ := cmd.Output()  // then the version goes unsaid
	version := cmp.Or(string(versionNumber().Find(printed)), "of unknown version")
	if name == "bash" && strings.HasPrefix(version, "3.") {
		version += ", which has no &>>, mapfile or declare -A"
	}
	return fmt.Sprintf("a non-interactive %s %s (%[1]s -c)", name, version)
}

// spelling returns the name under which the variable is, or would be.
func (environment) spelling(name string) string { return name }
