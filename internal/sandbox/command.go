package sandbox

import (
	"slices"
	"strings"
)

// Program is something to execute.
type Program struct {
	Path string
	Args []string // from the program's name on
	Env  []string
	Dir  string
}

// Command is a program that is about to start in a room.
type Command struct {
	Program
	// Parent is the process from Spawn that starts it, takes in its orphans, and is out of its reach. It must
	// have no process of an earlier command left, and stay an unreaped child of the caller until the box is closed.
	Parent int
	// Terminals are the paths of those that it may open.
	Terminals []string
}

// variables returns those that the sandbox sets in a command's environment.
func (p *Profile) variables(env []string) (set []string) {
	if p.ownTemp != "" { // Zsh puts its here-documents at TMPPREFIX, whatever TMPDIR says
		set = append(set, "TMPDIR="+p.ownTemp, "TMPPREFIX="+p.ownTemp+"/zsh")
	}
	const npmRetries = "npm_config_fetch_retries"
	if !p.network && variable(env, npmRetries) == "" { // else npm, pnpm and Yarn keep trying for over a minute
		set = append(set, npmRetries+"=0")
	}
	if p.has(layerSeatbelt) && !p.network { // else Java reaches loopback by an address that no rule can name
		const name = "JAVA_TOOL_OPTIONS"
		set = append(set, name+"="+strings.TrimSpace("-Djava.net.preferIPv4Stack=true "+variable(env, name)))
	}
	return set
}

// withVariables returns a copy of the environment in which the entries replace any of their names.
func withVariables(env, set []string) []string {
	env = slices.Clone(env)
	for _, entry := range set {
		name, _, _ := strings.Cut(entry, "=")
		env = append(slices.DeleteFunc(env, func(other string) bool { return strings.HasPrefix(other, name+"=") }), entry)
	}
	return env
}
