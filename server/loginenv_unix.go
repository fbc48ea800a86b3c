//go:build unix

package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	loginLimit     = 5 * time.Second
	maxLoginOutput = 4 << 20
)

// loginEnvironment returns the environment of the user's interactive login
// shell, whatever its rc files print.
func loginEnvironment(ctx context.Context, own environment) (environment, error) {
	shell := cmp.Or(own["SHELL"], "/bin/sh")
	marker := rand.Text()
	script := fmt.Sprintf("printf %s; /usr/bin/env -0; printf %[1]s", marker)
	if filepath.Base(shell) == "bash" {
		// A login bash reads .bashrc only if the profile says so; in a terminal window both have run.
		script = `exec "$BASH" -i -c '` + script + `'`
	}

	ctx, cancel := context.WithTimeout(ctx, loginLimit)
	defer cancel()
	var printed cappedText
	cmd := exec.CommandContext(ctx, shell, "-l", "-i", "-c", script)
	cmd.Env, cmd.Stdout = own.list(), &printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or it would take the terminal that the editor runs in
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 50 * time.Millisecond // an agent that an rc file starts may keep the pipe
	err := cmd.Run()

	parts := strings.Split(printed.text.String(), marker)
	switch {
	case len(parts) >= 3:
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not finish within %v", shell, loginLimit)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", shell, err)
	default:
		return nil, fmt.Errorf("%s ended without printing it", shell)
	}
	login := parseEnvironment(strings.Split(strings.Join(parts[1:len(parts)-1], marker), "\x00"))
	return login.with(map[string]*string{"_": nil, "SHLVL": nil, "OLDPWD": nil}), nil
}

// cappedText drops what exceeds maxLoginOutput.
type cappedText struct{ text strings.Builder }

func (c *cappedText) Write(p []byte) (int, error) {
	c.text.Write(p[:min(len(p), maxLoginOutput-c.text.Len())])
	return len(p), nil
}
