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

// withTemp returns the environment with the profile's temporary folder.
func (p *Profile) withTemp(env []string) []string {
	return append(slices.DeleteFunc(slices.Clone(env), setsTemp), tempPrefix+p.temp)
}

// RestoreTemp returns the environment that a command ended with, as it would be
// had the sandbox not changed TMPDIR in the original one.
func (p *Profile) RestoreTemp(env, original []string) []string {
	if !slices.Contains(env, tempPrefix+p.temp) {
		return env
	}
	restored := slices.DeleteFunc(slices.Clone(env), setsTemp)
	if i := slices.IndexFunc(original, setsTemp); i >= 0 {
		restored = append(restored, original[i])
	}
	return restored
}

const tempPrefix = "TMPDIR="

func setsTemp(entry string) bool { return strings.HasPrefix(entry, tempPrefix) }
