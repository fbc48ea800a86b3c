package server

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/tasks"
)

const defaultGrace = 2 * time.Second

// settings are what one client's tasks start with, and how it is spoken to.
type settings struct {
	workspace string
	language  chips.Language
	shell     string
	base      environment        // before the options' env
	env       map[string]*string // the options'
	grace     time.Duration
	wake      bool
	commands  bool // it is offered workspace/executeCommand
	progress  bool // it gets LSP progress
}

func newSettings(p initializeParams, client Client, warn func(string)) (settings, error) {
	var check checker
	s := settings{
		language: chips.ForLocale(p.Locale),
		shell:    check.text("initializationOptions.shell", p.Options.Shell),
		base:     parseEnvironment(client.Env),
		env:      check.env("initializationOptions.env", p.Options.Env),
		grace:    check.duration("initializationOptions.killGraceMs", p.Options.KillGraceMs, defaultGrace),
		wake:     p.Options.Wake,
		commands: p.Options.Progress,
		progress: p.Options.Progress && p.Capabilities.Window.WorkDoneProgress,
	}
	workspace, err := p.workspace(client.Dir)
	if err = cmp.Or(check.err, err); err != nil {
		return settings{}, err
	}
	s.workspace = workspace
	if p.Options.LoginEnv {
		if login, err := loginEnvironment(s.base); err != nil {
			warn(fmt.Sprintf("chipd could not read the login shell's environment, and uses its own: %v", err))
		} else {
			s.base = login
		}
	}
	s.base = s.base.with(unattended)
	if s.shell == "" {
		s.shell = cmp.Or(s.lookPath("bash"), s.lookPath("sh"), "/bin/sh")
	}
	return s, nil
}

// shellPath finds the shell anew for each task, since it may come and go.
func (s settings) shellPath() (string, error) {
	if strings.Contains(s.shell, "/") {
		return s.resolve(s.shell), nil
	}
	if path := s.lookPath(s.shell); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%w: the shell %.200q is not on PATH", tasks.ErrLaunch, s.shell)
}

// lookPath searches the client's PATH, which in a shared host is not this process's.
func (s settings) lookPath(name string) string {
	search := s.base["PATH"]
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

// resolve takes a relative path from the workspace.
func (s settings) resolve(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.workspace, path)
}

// mask hides the secrets of the client's environment in a text that it sent.
func (s settings) mask(text string) string {
	if text == "" { // as most intents are, which spares building the environment
		return ""
	}
	return tasks.Mask(s.base.with(s.env).list(), text)
}
