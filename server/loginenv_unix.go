//go:build unix

package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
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

// promptHooks run what each shell does before it shows a prompt, which is where
// direnv and mise set a folder's variables. None holds a single quote.
var promptHooks = map[string]string{
	"bash": `for __hook in "${PROMPT_COMMAND[@]}"; do eval "$__hook"; done >/dev/null </dev/null`,
	"zsh":  `for __hook in precmd $precmd_functions; do $__hook; done >/dev/null </dev/null`,
	"fish": `emit fish_prompt >/dev/null`,
}

// loginEnvironment returns what a new terminal in the directory has at its first
// prompt, whatever the rc files print. It blocks for up to loginLimit.
func loginEnvironment(ctx context.Context, own environment, dir string) (environment, error) {
	shell := cmp.Or(own["SHELL"], "/bin/sh")
	marker := rand.Text()
	report := fmt.Sprintf("printf %s; /usr/bin/env -0; printf %[1]s", marker)

	ctx, cancel := context.WithTimeout(ctx, loginLimit)
	defer cancel()
	var printed cappedText
	cmd := exec.CommandContext(ctx, shell, "-l", "-i", "-c", loginScript(filepath.Base(shell), report))
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		cmd.Dir = dir
	}
	cmd.Env = own.with(map[string]*string{"PWD": &dir}).list()
	cmd.Stdin, cmd.Stdout = strings.NewReader(successorScript(report)), &printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or it would take the terminal that the editor runs in
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 250 * time.Millisecond // an agent that an rc file starts may keep the pipe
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
	login := parseEnvironment(strings.Split(parts[len(parts)-2], "\x00"))
	return login.with(map[string]*string{"_": nil, "SHLVL": nil, "OLDPWD": nil}), nil
}

func loginScript(shell, report string) string {
	if shell == "bash" {
		// A login bash reads .bashrc only if the profile says so; in a terminal window both have run.
		return afterHooks(shell, `exec "$BASH" -i -c '`+afterHooks(shell, report)+`'`)
	}
	return afterHooks(shell, report)
}

// successorScript is for the shell that an rc file puts in the login shell's
// place, as with "exec fish". That one has lost the -c, and reads its input
// instead, which all of these shells parse alike. It starts itself again as
// interactive, since rc files do little otherwise.
func successorScript(report string) string {
	lines := []string{"#"} // for an rc file that asks a question
	for _, shell := range []string{"bash", "zsh", "fish"} {
		lines = append(lines, fmt.Sprintf(`test -n "$%s_VERSION" && exec %s -i -c '%s'`, strings.ToUpper(shell), shell, afterHooks(shell, report)))
	}
	return strings.Join(lines, "\n") + "\n" + report + "\n"
}

func afterHooks(shell, script string) string {
	if hooks, ok := promptHooks[shell]; ok {
		return hooks + "; " + script
	}
	return script
}

// cappedText drops what exceeds maxLoginOutput.
type cappedText struct{ text strings.Builder }

func (c *cappedText) Write(p []byte) (int, error) {
	c.text.Write(p[:min(len(p), maxLoginOutput-c.text.Len())])
	return len(p), nil
}
