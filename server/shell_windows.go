package server

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/chipd/chipd/internal/shell"
)

// loginEnvironment has nothing to add: a program has the user's variables however it was started.
func loginEnvironment(_ context.Context, own environment, _ string) (environment, error) {
	return own, nil
}

// utf8Locale is for Git's programs; the others go by the console's code page.
func utf8Locale() string { return "C.UTF-8" }

// shellName is the option, or else the default shell.
func (s *settings) shellName() string {
	if s.shell != "" {
		return s.shell
	}
	return cmp.Or(s.gitBash(), s.lookShell("pwsh"), s.lookShell("powershell"), "cmd")
}

// lookShell passes over the bash on PATH, which may start WSL or lack Git's
// programs. It finds the system's own shells without PATH too.
func (s *settings) lookShell(name string) string {
	system := filepath.Join(s.environment().get("SystemRoot"), "System32")
	switch shell.Name(name) {
	case "bash":
		if onPath := s.lookPath(name); s.gitBash() == "" && !startsWSL(onPath, system) {
			return onPath
		}
		return s.gitBash()
	case "powershell":
		return cmp.Or(existing(system, `WindowsPowerShell\v1.0\powershell.exe`), s.lookPath(name))
	case "cmd":
		return cmp.Or(existing(system, "cmd.exe"), s.lookPath(name))
	}
	return s.lookPath(name)
}

func startsWSL(bash, system string) bool {
	folder := filepath.Dir(bash)
	return strings.EqualFold(folder, system) || strings.EqualFold(filepath.Base(folder), "WindowsApps")
}

// gitBash returns the launcher in Git's own bin, which puts Git's programs on PATH; "" if there is none.
func (s *settings) gitBash() string {
	const launcher = `bin\bash.exe`
	env, git := s.environment(), filepath.Dir(s.lookPath("git"))
	return cmp.Or(
		existing(git, `..\..\`+launcher), // from mingw64\bin
		existing(git, `..\`+launcher),    // from cmd
		existing(env.get("ProgramFiles"), `Git\`+launcher),
		existing(env.get("LocalAppData"), `Programs\Git\`+launcher),
	)
}

// existing returns the joined path if it is absolute and exists, else "".
func existing(folder, name string) string {
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// describeShell names the shell for a model, with what it would get wrong there.
func (s *settings) describeShell(context.Context) string {
	switch name := shell.Name(s.shellName()); name {
	case "bash":
		return "Git Bash on Windows (bash -c; write paths as C:/dir or /c/dir)"
	case "pwsh":
		return "PowerShell 7 on Windows (pwsh -Command)"
	case "powershell":
		return "Windows PowerShell 5.1 (powershell -Command), where ; and if ($?) take the place of && and ||"
	case "cmd":
		return "cmd.exe on Windows (cmd /c), which takes a single line"
	default:
		return "a non-interactive shell on Windows (" + name + " -c)"
	}
}

// spelling returns the name under which the variable is, or would be. Windows ignores its case.
func (e environment) spelling(name string) string {
	if _, exact := e[name]; exact {
		return name
	}
	for existing := range e {
		if strings.EqualFold(existing, name) {
			return existing
		}
	}
	return name
}
