//go:build unix

package pty

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// maxArgument is a little under the 128 KiB that Linux allows one argument or variable.
const maxArgument = 127 << 10

var (
	posixShell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(ba|da|a|z|k|mk)?sh[-.\d]*$`) })
	// readsProcesses matches a script that could find its own text among the arguments of processes.
	readsProcesses = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(ps|pgrep|pkill|pstree|cmdline)\b`) })
)

// invocation returns the arguments and the environment with which the shell runs the command.
func invocation(c Command, terminal string) (args, env []string) {
	shell := filepath.Base(c.Shell)
	env = withTerminal(c.Env, terminal)
	script := c.Script
	// A command that was typed is in no process's arguments.
	if len(script) > maxArgument || posixShell().MatchString(shell) && readsProcesses().MatchString(script) {
		script, env = throughVariables(script, env)
	}
	return []string{shell, "-c", script}, env
}

// withTerminal points gpg's pinentry, which is its agent's child, at this terminal and no other.
func withTerminal(env []string, terminal string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "GPG_TTY=") })
	if terminal == "" {
		return env
	}
	return append(env, "GPG_TTY="+terminal)
}

// throughVariables moves the script to the environment, and returns a short one
// that runs it from there. $0, $@, line numbers and standard input are the same
// either way, but errors mention eval and the shell forks for its last command.
func throughVariables(script string, env []string) (string, []string) {
	var names []string
	for rest := script; rest != "" || len(names) == 0; {
		n := min(len(rest), maxArgument)
		for n < len(rest) && n > maxArgument-utf8.UTFMax && !utf8.RuneStart(rest[n]) {
			n--
		}
		name := fmt.Sprint("CHIPD_", len(names))
		names = append(names, name)
		env = append(env, name+"="+rest[:n])
		rest = rest[n:]
	}
	return `eval "unset ` + strings.Join(names, " ") + `; $` + strings.Join(names, "$") + `"`, env
}
