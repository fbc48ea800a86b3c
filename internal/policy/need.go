package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
	"github.com/chipd/chipd/internal/sandbox"
)

// A Need is something that the sandbox withholds: Network, Unsandboxed, or
// "write:" and an absolute path without links. A folder that is yet to be made ends in a slash.
type Need string

// The needs that have no path.
const (
	Network     Need = "network"
	Unsandboxed Need = "unsandboxed"
)

const writePrefix = "write:"

// Path is what a need to write names, and otherwise "".
func (n Need) Path() string {
	if path, ok := strings.CutPrefix(string(n), writePrefix); ok {
		return path
	}
	return ""
}

// spellNeed checks a need's form, and leaves its path as written.
func spellNeed(text string) (Need, error) {
	kind, path, _ := strings.Cut(text, ":")
	kind, path = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(path)
	switch need := Need(kind); {
	case (need == Network || need == Unsandboxed) && path == "":
		return need, nil
	case kind+":" == writePrefix && path != "":
		return Need(writePrefix + path), nil
	default:
		return "", fmt.Errorf(`%.200q is not "network", "write:PATH" or "unsandboxed"`, text)
	}
}

// resolve makes a need's path absolute, so that the person reads where it leads.
func (p Policy) resolve(need Need, dir string) (Need, error) {
	if need.Path() == "" {
		return need, nil
	}
	path := paths.Resolve(script.Workspace{Home: p.Home}.Join(dir, need.Path()))
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("the path of %.200q leads nowhere", need)
	}
	if strings.HasSuffix(need.Path(), "/") && !exists(path) {
		path += "/"
	}
	return Need(writePrefix + path), nil
}

// resolveGrant returns what a rule's grant stands for now. A missing path is a folder
// to make, unless it is named like a file. A link in the workspace grants nothing, since
// a command could have put it there.
func (h hearing) resolveGrant(grant Need) (Need, bool) {
	if grant.Path() == "" {
		return grant, true
	}
	for path := filepath.Clean(h.workspace.Join("/", grant.Path())); path != filepath.Dir(path); path = filepath.Dir(path) {
		_, err := os.Readlink(path)
		if err == nil && h.workspace.Holds(filepath.Dir(path), ".") && !paths.Inside(h.Home, paths.Resolve(h.Workspace)) {
			return "", false
		}
	}
	if filepath.Ext(grant.Path()) == "" {
		grant += "/"
	}
	need, err := h.resolve(grant, "/")
	return need, err == nil
}

// hasMoved is true if a link has since taken the place of the path that the person read.
func (n Need) hasMoved() bool {
	return n.Path() != "" && paths.Resolve(n.Path()) != filepath.Clean(n.Path())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// stillToGrant returns the needs that the grants do not meet, as wide as the sandbox would have to make them.
func stillToGrant(needs, grants []Need) (missing []Need) {
	for _, need := range needs {
		switch {
		case includes(grants, need):
		case need.Path() != "":
			missing = append(missing, Need(writePrefix+sandbox.Grantable(need.Path())))
		default:
			missing = append(missing, need)
		}
	}
	return union(missing)
}

// ParseNeeds reads needs as a model or a person writes them. Relative paths are taken from dir.
func (p Policy) ParseNeeds(texts []string, dir string) ([]Need, error) {
	const maxNeeds = 16
	if len(texts) > maxNeeds {
		return nil, fmt.Errorf("at most %d are allowed", maxNeeds)
	}
	var needs []Need
	for _, text := range texts {
		need, err := spellNeed(text)
		if err != nil {
			return nil, err
		}
		need, err = p.resolve(need, dir)
		if err != nil {
			return nil, err
		}
		needs = append(needs, need)
	}
	return union(needs), nil
}

// includes is true if one of the grants meets the need.
func includes(grants []Need, need Need) bool {
	return slices.ContainsFunc(grants, func(grant Need) bool {
		inside := grant.Path() != "" && paths.Inside(filepath.Clean(need.Path()), filepath.Clean(grant.Path()))
		return grant == need || grant == Unsandboxed || inside
	})
}

// union returns the needs in order, each once.
func union(lists ...[]Need) []Need {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Describe words needs to follow "may" or "wants to", and says how much each grants.
func (p Policy) Describe(needs []Need) string {
	phrases := make([]string, len(needs))
	for i, need := range needs {
		switch need {
		case Network:
			phrases[i] = "use the network"
		case Unsandboxed:
			phrases[i] = "run outside the sandbox"
		default:
			phrases[i] = "to " + need.Path() + p.extentOf(need.Path())
			if i == 0 || needs[i-1].Path() == "" {
				phrases[i] = "write " + phrases[i]
			}
		}
	}
	return strings.Join(phrases, " and ")
}

func (p Policy) extentOf(path string) string {
	path = paths.Canonical(script.Workspace{Home: p.Home}.Join("/", path))
	home := paths.Resolve(p.Home)
	if credential := sandbox.OpenedBy(path, home, p.getenv); credential != "" {
		return " (which opens the credentials in " + credential + ")"
	}
	if i := slices.IndexFunc(p.hides, func(hidden string) bool { return paths.Inside(path, hidden) }); i >= 0 {
		return " (which lets it read " + p.hides[i] + ", although a rule hides that)"
	}
	switch info, err := os.Stat(path); {
	case err != nil || !info.IsDir():
		return ""
	case path == home:
		return " (your whole home folder)"
	case paths.Inside(home, path):
		return " (all that is in it, your home folder too)"
	default:
		return " (all that is in it)"
	}
}
