package server

import (
	"maps"
	"slices"
	"strings"
)

// environment maps variables to their values.
type environment map[string]string

// unattended keeps commands from waiting in a pager or an editor that nobody
// sees, and the editor's own variables from changing what they do.
var unattended = map[string]*string{
	"TERM":                 new("xterm-256color"),
	"PAGER":                new("cat"),
	"GIT_PAGER":            new("cat"),
	"GH_PAGER":             new("cat"),
	"MANPAGER":             new("cat"),
	"SYSTEMD_PAGER":        new("cat"),
	"AWS_PAGER":            new(""),
	"GIT_EDITOR":           new("true"),
	"NX_TUI":               new("false"), // or Nx waits for a key after a failure
	"GREP_COLORS":          new("ne"),    // or grep erases a line whose match ends in a carriage return
	"ELECTRON_RUN_AS_NODE": nil,
}

// forTasks returns a copy that commands can start from. Without any locale,
// programs would write each letter beyond ASCII as an escape.
func (e environment) forTasks() environment {
	env := e.with(unattended)
	if env["LC_ALL"] == "" && env["LC_CTYPE"] == "" && env["LANG"] == "" {
		env["LANG"] = utf8Locale()
	}
	return env
}

func parseEnvironment(entries []string) environment {
	env := environment{}
	for _, entry := range entries {
		if name, value, ok := strings.Cut(entry, "="); ok && name != "" {
			env[env.spelling(name)] = value
		}
	}
	return env
}

func (e environment) get(name string) string { return e[e.spelling(name)] }

// with returns a copy with the layers over it, in which nil unsets.
func (e environment) with(layers ...map[string]*string) environment {
	env := maps.Clone(e)
	for _, layer := range layers {
		for name, value := range layer {
			name = env.spelling(name)
			if value == nil {
				delete(env, name)
			} else {
				env[name] = *value
			}
		}
	}
	return env
}

func (e environment) list() []string {
	entries := make([]string, 0, len(e))
	for name, value := range e {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}
