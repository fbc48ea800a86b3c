//go:build unix

package prefix

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"syscall"
)

const (
	prefixVariable  = "CLAUDE_CODE_SHELL_PREFIX"
	sessionVariable = "CHIPD_PREFIX" // holds a session as JSON
	posixShell      = "/bin/sh"
	statusNotFound  = 127
)

// session is what the mod tells the prefix.
type session struct {
	host      string // the socket of the one that Claude Code's bridge has joined
	chatID    string
	workspace string
	attended  bool   // a person can answer
	earlier   string // the user's own prefix
}

func init() {
	if path.Base(os.Args[0]) != Name || len(os.Args) != 2 {
		return
	}
	s, script := takeSession(), []byte(os.Args[1])
	call, known := parseBashCall(script)
	output := outputFile()
	shell := cmp.Or(os.Getenv("SHELL"), posixShell)
	if known && output != "" && s.host != "" && os.Getenv("SANDBOX_RUNTIME") == "" {
		s.runAsTask(shell, call, output)
	}
	// Claude Code names the project to its hooks and servers, and not to Bash.
	if !known && output == "" && os.Getenv("CLAUDE_PROJECT_DIR") != "" {
		shell = posixShell
		becomeServer(s.wrap(script))
	}
	err := become(shell, "-c", s.wrap(script))
	fmt.Fprintf(os.Stderr, "chipd: cannot run %s: %v\n", shell, err)
	os.Exit(statusNotFound)
}

// takeSession leaves the environment as it would be without chipd.
func takeSession() session {
	told := []byte(os.Getenv(sessionVariable)) // without it, everything passes through
	s := session{field(told, "host"), field(told, "chatId"), field(told, "workspace"), field(told, "attended") == "true", field(told, "earlier")}
	os.Unsetenv(sessionVariable)
	if s.earlier == "" {
		os.Unsetenv(prefixVariable)
	} else {
		os.Setenv(prefixVariable, s.earlier)
	}
	return s
}

// outputFile returns the path of the file that takes both outputs, or "".
func outputFile() string {
	stdout, _ := os.Stdout.Stat() // nil is the same as no file
	stderr, _ := os.Stderr.Stat()
	if !os.SameFile(stdout, stderr) || !stdout.Mode().IsRegular() {
		return ""
	}
	name := pathOf(syscall.Stdout)
	if named, _ := os.Stat(name); !os.SameFile(stdout, named) {
		return ""
	}
	return name
}

// becomeServer returns unless the line starts an MCP server. That has no shell above it,
// which would keep Claude Code's signals from it. A hook is marked as a child session.
func becomeServer(line string) {
	words := literalWords([]byte(line))
	if os.Getenv("CLAUDE_CODE_CHILD_SESSION") == "" && len(words) > 0 && !bytes.ContainsRune([]byte(words[0]), '=') {
		_ = become(words...) // the shell says why not
	}
}

// become returns only if the program cannot take this one's place.
func become(argv ...string) error {
	if dir, _ := path.Split(argv[0]); dir == "" {
		argv = append([]string{"/usr/bin/env"}, argv...)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
