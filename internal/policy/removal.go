package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/paths"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// removers are the programs that removed knows.
var removers = []string{"rm", "rimraf", "find"}

// removed returns the patterns of what a call deletes along with all that is in it.
func removed(c script.Call) script.Call {
	operands := slices.DeleteFunc(c.Operands(), func(w script.Word) bool { return w.Text == "" })
	switch name := c.Program(); {
	case name == "rimraf" || name == "rm" && c.HasOption("-r", "-R", "--recursive"):
		return operands
	case name == "rm": // it leaves folders, so a name that is not known costs one file
		return slices.DeleteFunc(operands, func(w script.Word) bool {
			return !matchesAnything(path.Base(w.Text)) && !strings.Contains(w.Text, ".git/")
		})
	case name == "find" && slices.Contains(c.Texts(), "-delete"):
		return c.Found()
	default:
		return nil
	}
}

// keptFolders are those that no command deletes or empties unasked, as lists of names.
type keptFolders [][]string

func (p Policy) keptFolders() (kept keptFolders) {
	for _, folder := range append(p.folders(), p.Home) {
		if folder != "" {
			kept = append(kept, names(paths.Canonical(folder)))
		}
	}
	return kept
}

func names(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// lostTo is true if removing the pattern may take one of the folders, all that is in
// one, or a repository's history. An unknown part of it may be any name, or empty.
func (kept keptFolders) lostTo(dir, pattern string) bool {
	joined := script.Join(dir, pattern)
	below, anywhere := strings.CutPrefix(joined, script.Unknown)
	if !anywhere && !filepath.IsAbs(pattern) && !strings.Contains(pattern, "${") {
		below = dir + "/" + pattern // not cleaned, since ".." after a link goes elsewhere than it seems to
	}
	for _, filling := range []string{"*", ""} {
		filled := strings.ReplaceAll(below, script.Unknown, filling)
		if !anywhere {
			filled = resolvePattern(filled)
		}
		if !strings.Contains(filled, script.Fresh) && kept.matchedBy(names(filled), anywhere) {
			return true
		}
	}
	return false
}

// resolvePattern follows the links before the first wildcard.
func resolvePattern(pattern string) string {
	end := len(pattern)
	if i := strings.IndexAny(pattern, "*?["); i >= 0 {
		end = strings.LastIndexAny(pattern[:i], `/\`) + 1
	}
	return filepath.Join(paths.Canonical(pattern[:end]), pattern[end:])
}

func (kept keptFolders) matchedBy(pattern []string, anywhere bool) bool {
	return takesHistory(pattern, anywhere) || slices.ContainsFunc(kept, func(folder []string) bool {
		for anywhere && len(folder) > 0 && !takesFolder(pattern, folder) {
			folder = folder[1:]
		}
		return takesFolder(pattern, folder)
	})
}

func takesFolder(pattern, folder []string) bool {
	for i, part := range pattern {
		if i < len(folder) && !matches(part, folder[i]) || i >= len(folder) && !matchesAnything(part) {
			return false
		}
	}
	return true
}

// history is what a repository's folder cannot do without.
var history = strings.Fields("objects refs packed-refs reftable logs HEAD index modules worktrees")

func takesHistory(pattern []string, anywhere bool) bool {
	for i, part := range pattern {
		if !strings.HasPrefix(part, ".") || !matches(part, ".git") {
			continue
		}
		parent := "/" + strings.Join(pattern[:i], "/")
		mayExist := part == ".git" || anywhere || strings.ContainsAny(parent, "*?[:") || exists(parent+"/.git")
		whole := i+1 == len(pattern) || slices.ContainsFunc(history, func(name string) bool { return matches(pattern[i+1], name) })
		if mayExist && whole && !strings.HasSuffix(pattern[len(pattern)-1], ".lock") {
			return true
		}
	}
	return false
}

// matches ignores case, as some file systems do.
func matches(pattern, name string) bool {
	pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	matched, err := path.Match(strings.ReplaceAll(characterClass().ReplaceAllString(pattern, "?"), "[!", "[^"), name)
	return pattern == name || err == nil && matched
}

var (
	characterClass = lazy.Regexp(`\[[^\[]*\[:\w+:\][^\]]*\]`)
	onlyWildcards  = lazy.Regexp(`^([*?.]|\[.*\])+$`)
)

// matchesAnything is true of a pattern such as * or [a-z]*, which picks out no kind of file.
func matchesAnything(pattern string) bool {
	return onlyWildcards().MatchString(pattern) && (matches(pattern, "src") || matches(pattern, "main.go") || matches(pattern, ".env"))
}
