package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chipd/chipd/internal/agents"
	"github.com/chipd/chipd/internal/paths"
)

// credential is a file or folder that commands cannot read without a grant.
type credential struct {
	user
	name string // as in credentials; empty for that of an agent
	path string
}

func (u user) credentials() (all []credential) {
	if u.home == "" {
		return nil
	}
	for _, name := range credentials {
		all = append(all, credential{u, name, filepath.Join(u.home, name)})
	}
	for _, path := range agents.Credentials(u.home, u.getenv) {
		all = append(all, credential{user: u, path: path})
	}
	if moved := u.env["GNUPGHOME"]; filepath.IsAbs(moved) {
		all = append(all, credential{u, ".gnupg", moved})
	}
	return all
}

// OpenedBy returns the credential that a grant of the path lets a command read, or "". Both paths are without links.
func OpenedBy(path, home string, getenv func(string) string) string {
	for _, credential := range append(below(home, credentials), agents.Credentials(home, getenv)...) {
		if paths.Inside(path, paths.Canonical(credential)) {
			return credential
		}
	}
	return ""
}

// agent returns the socket, or the folder of sockets, through which the credential is used.
func (c credential) agent() []string {
	switch {
	case c.name == ".ssh" && filepath.IsAbs(c.env["SSH_AUTH_SOCK"]) && !isFolder(c.env["SSH_AUTH_SOCK"]):
		return canonical([]string{c.env["SSH_AUTH_SOCK"]})
	case c.name == ".gnupg":
		return []string{filepath.Join(cmp.Or(c.env["XDG_RUNTIME_DIR"], fmt.Sprint("/run/user/", os.Getuid())), "gnupg")}
	}
	return nil
}
