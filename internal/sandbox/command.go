package sandbox

import (
	"os"
	"slices"
	"strings"
	"syscall"
)

// Program is something to execute.
type Program struct {
	Path string
	Args []string // from the program's name on
	Env  []string
	Dir  string
}

// Launch is the process that a caller must start for a Program to run in the
// sandbox. It becomes that program, with its process id and its descriptors.
type Launch struct {
	Program
	// Link, if not nil, must be the process's descriptor 3. The Box closes it.
	Link *os.File
	// Sys, if not nil, has the namespaces that the process must start in.
	Sys *syscall.SysProcAttr
}

// tempVariables lead programs to the profile's temporary folder. Zsh puts its
// here-documents at TMPPREFIX, whatever TMPDIR says.
func (p *Profile) tempVariables() []string {
	return []string{"TMPDIR=" + p.temp, "TMPPREFIX=" + p.temp + "/zsh"}
}

// withTemp returns the environment with the profile's temporary folder.
func (p *Profile) withTemp(env []string) []string {
	env = slices.Clone(env)
	for _, entry := range p.tempVariables() {
		env = append(slices.DeleteFunc(env, setsSameAs(entry)), entry)
	}
	return env
}

// RestoreTemp returns the environment that a command ended with, as it would be
// had the sandbox not changed the temporary folder in the original one.
func (p *Profile) RestoreTemp(env, original []string) []string {
	env = slices.Clone(env)
	for _, entry := range p.tempVariables() {
		if !slices.Contains(env, entry) {
			continue
		}
		env = slices.DeleteFunc(env, setsSameAs(entry))
		if i := slices.IndexFunc(original, setsSameAs(entry)); i >= 0 {
			env = append(env, original[i])
		}
	}
	return env
}

// setsSameAs returns a test for entries of an environment that set the same variable.
func setsSameAs(entry string) func(string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return func(other string) bool { return strings.HasPrefix(other, name+"=") }
}
