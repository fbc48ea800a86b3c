package policy

import (
	"cmp"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/git"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// The reasons of the built-in rules.
const (
	losesProject = "It can delete the workspace or its Git history"
	losesWork    = "It can destroy uncommitted work"
	losesHistory = "It can destroy Git history"
)

// An outlook is what a command would do to the project.
type outlook struct {
	loss      string // the reason of the first built-in rule that asks, or ""
	needs     []Need // without which Git would stop half way
	passwords []Need // which a fetch gets along with the network, if that has to be asked for
	upstreams Need   // to write the config that git.Needs names so, or ""
}

// foresee does no work for a command in which none of the calls could be Git or delete files.
func (h hearing) foresee(calls []script.Call) (o outlook, err error) {
	if !slices.ContainsFunc(calls, func(c script.Call) bool {
		name := c.Program()
		return name == "" || name == "git" || strings.HasPrefix(name, "git-") || slices.Contains(removers, name)
	}) {
		return outlook{}, nil
	}
	runs, err := script.Trace(h.Command, h.Dir, h.Getenv)
	inspector, kept := h.inspector(), sync.OnceValue(h.keptFolders)
	var commands []git.Command
	for _, run := range runs {
		c, isGit := git.Parse(run)
		switch {
		case o.loss != "":
		case slices.ContainsFunc(removed(run.Call), func(w script.Word) bool { return kept().lostTo(run.Dir, w.Text) }):
			o.loss = losesProject
		case isGit && inspector.DiscardsWork(c):
			o.loss = losesWork
		case isGit && inspector.DiscardsHistory(c):
			o.loss = losesHistory
		}
		if isGit && !c.Guessed {
			commands = append(commands, c)
		}
	}
	if h.limits != nil && !slices.Contains(h.Needs, Unsandboxed) {
		o.addNeeds(inspector.Needs(commands, h.limits))
	}
	if inspector.Exhausted() {
		err = cmp.Or(err, errors.New("looking at the repository took too long, or too many calls of Git"))
	}
	return o, err
}

func (o *outlook) addNeeds(needs git.Needs) {
	if needs.Network {
		o.needs = append(o.needs, Network)
	}
	for _, path := range needs.Write {
		resolved := paths.Canonical(path)
		if strings.HasSuffix(path, "/") && !exists(resolved) {
			resolved += "/"
		}
		o.needs = append(o.needs, Need(writePrefix+resolved))
	}
	for _, path := range needs.Passwords {
		o.passwords = append(o.passwords, Need(writePrefix+paths.Canonical(path)))
	}
	if needs.Upstreams != "" {
		o.upstreams = Need(writePrefix + needs.Upstreams)
	}
}

func (h hearing) inspector() *git.Inspector {
	in := &git.Inspector{Workspace: h.Workspace, Home: h.Home, Program: sync.OnceValue(h.trustedGit)}
	for name := range strings.FieldsSeq("HOME USERPROFILE SystemRoot XDG_CONFIG_HOME GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM") {
		if value := h.getenv(name); value != "" {
			in.Env = append(in.Env, name+"="+value)
		}
	}
	return in
}

// trustedGit returns the first Git on the user's own PATH that no command could have put there, or "".
func (h hearing) trustedGit() string {
	for _, folder := range filepath.SplitList(h.getenv("PATH")) {
		program, err := exec.LookPath(filepath.Join(folder, "git"))
		if err != nil || !filepath.IsAbs(program) {
			continue
		}
		writable := func(path string) bool {
			if h.limits != nil {
				return !h.limits.Refuses(path)
			}
			return h.workspace.Holds("", path)
		}
		if !writable(folder) && !writable(program) {
			return paths.Canonical(program)
		}
	}
	return ""
}
