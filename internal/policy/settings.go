package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/escape"
	"github.com/chipd/chipd/internal/paths"
)

// maxHidden bounds the paths that the patterns of hide may come to.
const maxHidden = 256

// settings are those of [sandbox], which hold for every command.
type settings struct {
	Write   []writeField `toml:"write,omitempty"`
	Hide    []hideField  `toml:"hide,omitempty"`
	Network bool         `toml:"network,omitempty"`
}

func (s settings) with(more settings) settings {
	return settings{slices.Concat(s.Write, more.Write), slices.Concat(s.Hide, more.Hide), s.Network || more.Network}
}

type (
	writeField struct{ path string }
	hideField  struct {
		pattern string
		root    string // of the repository whose file names it, or ""
	}
)

func (f *writeField) UnmarshalText(text []byte) (err error) {
	f.path, err = readPath(text)
	if err == nil && (!isRooted(f.path) || strings.ContainsAny(f.path, "*?")) {
		return fmt.Errorf("the path %.200q must start with / or ~/, and have no wildcard", text)
	}
	return err
}

func (f *hideField) UnmarshalText(text []byte) (err error) {
	f.pattern, err = readPath(text)
	if strings.Contains(f.pattern, "**") {
		return fmt.Errorf("%.200q has **, which chipd does not follow; write * for each folder on the way", text)
	}
	return err
}

// readPath refuses what would silently name another file than was meant.
func readPath(text []byte) (string, error) {
	path := strings.TrimSpace(string(text))
	for _, home := range []string{"$HOME", "${HOME}"} {
		if rest, ok := strings.CutPrefix(path+"/", home+"/"); ok {
			path = "~/" + strings.TrimSuffix(rest, "/")
		}
	}
	switch {
	case path == "":
		return "", fmt.Errorf("the path %q is blank", text)
	case escape.Invisible(path) != path:
		return "", fmt.Errorf("the path has an invisible character: %.200s", escape.Invisible(path))
	case path[0] == '$' || path[0] == '~' && !isRooted(path):
		return "", fmt.Errorf("the path %.200q may start with ~/, but not with a variable or a user's name", text)
	default:
		return path, nil
	}
}

func isRooted(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path+"/", "~/") }

// standing returns what the settings grant to every command.
func (h hearing) standing() (needs []Need) {
	if h.rules.Sandbox.Network {
		needs = append(needs, Network)
	}
	for _, field := range h.rules.Sandbox.Write {
		if need, ok := h.resolveGrant(Need(writePrefix + field.path)); ok {
			needs = append(needs, need)
		}
	}
	return needs
}

// hidden returns the paths that the settings hide, without links. A relative one
// counts from each folder of the workspace.
func (h *hearing) hidden() (hidden []string) {
	for _, field := range h.rules.Sandbox.Hide {
		for _, folder := range append(h.folders(), field.root) {
			if folder == "" {
				continue
			}
			hidden = append(hidden, paths.Canonical(h.workspace.Join(folder, field.pattern)))
			literal := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(folder)
			matches, _ := filepath.Glob(h.workspace.Join(literal, field.pattern)) // a name that is no pattern stands for itself
			for _, match := range matches {
				hidden = append(hidden, paths.Canonical(match))
			}
		}
	}
	hidden = slices.DeleteFunc(hidden, func(path string) bool { return strings.Contains(path, "*") && !exists(path) })
	hidden = slices.Compact(slices.Sorted(slices.Values(hidden)))
	if len(hidden) > maxHidden && h.broken == nil {
		h.broken = fmt.Errorf("hide names %d paths, and at most %d are allowed", len(hidden), maxHidden)
	}
	return hidden[:min(len(hidden), maxHidden)]
}
