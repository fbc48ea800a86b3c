package server

import (
	"context"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/chipd/chipd/chips"
	"github.com/chipd/chipd/internal/sandbox"
	"github.com/chipd/chipd/tasks"
)

const defaultGrace = 2 * time.Second

// settings are what one client's tasks start with, and how it is spoken to. They
// are safe for concurrent use.
type settings struct {
	workspace   string
	language    chips.Language
	shell       string             // the option; "" for the default
	env         map[string]*string // the option
	grace       time.Duration
	wake        bool
	carryOver   bool
	guard       bool
	layers      []string // of the sandbox; nil only without the guard
	resultsWith string
	diagnostics bool
	commands    bool // it is offered workspace/executeCommand
	progress    bool // it gets LSP progress

	base      atomic.Pointer[environment] // the client's, until the login shell's replaces it
	login     context.Context             // ends when base is final
	stopLogin func()                      // gives up on the login shell, and returns when it is gone
}

// newSettings starts to read the login shell's environment, if the client asks for it.
func newSettings(p initializeParams, workspace string, client Client, warn func(string)) (*settings, error) {
	var check checker
	s := &settings{
		workspace:   workspace,
		language:    chips.ForLocale(p.Locale),
		shell:       check.text("initializationOptions.shell", p.Options.Shell),
		env:         check.env("initializationOptions.env", p.Options.Env),
		grace:       check.duration("initializationOptions.killGraceMs", p.Options.KillGraceMs, defaultGrace),
		wake:        p.Options.Wake,
		carryOver:   p.Options.CarryOver,
		guard:       p.Options.Guard,
		resultsWith: p.Options.ResultsWith,
		diagnostics: p.Options.Diagnostics,
		commands:    p.Options.Progress,
		progress:    p.Options.Progress && p.Capabilities.Window.WorkDoneProgress,
	}
	if check.err != nil {
		return nil, check.err
	}
	if s.guard {
		s.layers = append([]string{}, sandbox.LayersFor(client.Env)...)
	}
	own := parseEnvironment(client.Env)
	s.base.Store(new(own.forTasks()))

	login, loginEnded := context.WithCancel(context.Background())
	reading, stopReading := context.WithCancel(context.Background())
	s.login = login
	s.stopLogin = func() {
		stopReading()
		<-login.Done()
	}
	if !p.Options.LoginEnv {
		loginEnded()
		return s, nil
	}
	go func() {
		defer loginEnded()
		s.readLogin(reading, own, warn)
	}()
	return s, nil
}

func (s *settings) readLogin(ctx context.Context, own environment, warn func(string)) {
	login, err := loginEnvironment(ctx, own, s.workspace)
	switch {
	case err == nil:
		s.base.Store(new(login.forTasks()))
	case ctx.Err() == nil:
		warn(fmt.Sprintf("chipd could not read the login shell's environment, and uses its own: %v", err))
	}
}

func (s *settings) loginRead() bool { return s.login.Err() != nil }

// awaitLogin blocks until the environment is final, but no longer than the limit or the context.
func (s *settings) awaitLogin(ctx context.Context, limit time.Duration) {
	select {
	case <-s.login.Done():
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

// environment returns the variables that the option env goes over.
func (s *settings) environment() environment { return *s.base.Load() }

// resolve takes a relative path from a directory.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// mask hides the secrets of the client's environment in a text that it sent.
func (s *settings) mask(text string) string {
	if text == "" { // as most intents are, which spares building the environment
		return ""
	}
	return tasks.Mask(s.environment().with(s.env).list(), text)
}
