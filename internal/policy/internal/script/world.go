package script

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/lazy"
)

// What goes beyond these limits becomes Unknown.
const (
	maxWorlds    = 8
	maxVariables = 64
	maxFolders   = 48   // in a path
	maxValue     = 4096 // bytes of a variable or of the directory
)

// Names in a world's variables that no command can assign.
const (
	parameters   = "@"
	exitsOnError = "-e" // "on" after set -e
)

// A world is one state that the shell may be in. It is never changed once made.
type world struct {
	dir       string              // absolute and clean, unless it starts with Unknown
	variables map[string][]string // those that the command has set; an array has several values
	forgetful bool                // any other may have been set too
}

// with sets a variable, or unsets it if there are no values.
func (w world) with(name string, values ...string) world {
	if len(values) > maxVariables || len(strings.Join(values, "")) > maxValue {
		values = []string{Unknown}
	}
	if _, known := w.variables[name]; !known && len(w.variables) >= maxVariables {
		w = w.forget()
	}
	variables := make(map[string][]string, len(w.variables)+1)
	maps.Copy(variables, w.variables)
	variables[name] = values
	w.variables = variables
	return w
}

// forget is for code that may have set any variable.
func (w world) forget() world { return world{dir: w.dir, forgetful: true} }

// lost is for code that may have gone anywhere.
func (w world) lost() world {
	w.dir = Unknown
	return w
}

func (w world) holds(name, value string) bool {
	return slices.Equal(w.variables[name], []string{value})
}

// Join returns where a path leads from a directory, as cd takes it. Either may have
// unknown parts. The result is absolute and clean, or starts with Unknown in the place of a root.
func Join(dir, path string) string {
	path = variable().ReplaceAllLiteralString(path, Unknown)
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, Unknown) {
		path = dir + "/" + path
	}
	switch {
	case len(path) > maxValue || strings.Count(path, "/") > maxFolders:
		return Unknown
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	default: // whatever lies above an unknown directory is unknown too
		below := filepath.Clean("/" + strings.TrimPrefix(path+"/", Unknown+"/"))
		return Unknown + strings.TrimSuffix(filepath.ToSlash(below), "/")
	}
}

var variable = lazy.Regexp(`\$\{[^$}]+\}`)

func (w world) equal(other world) bool {
	return w.dir == other.dir && w.forgetful == other.forgetful && maps.EqualFunc(w.variables, other.variables, slices.Equal)
}

// worlds are all the states that the shell may be in at one point. There are none where it cannot get.
type worlds []world

func (ws worlds) or(others worlds) worlds {
	all := slices.Clip(ws)
	for _, w := range others {
		if !slices.ContainsFunc(all, w.equal) {
			all = append(all, w)
		}
	}
	if len(all) > maxWorlds {
		return all.merged()
	}
	return all
}

func (ws worlds) each(change func(world) world) (changed worlds) {
	for _, w := range ws {
		changed = changed.or(worlds{change(w)})
	}
	return changed
}

// merged returns one world, which knows only what all agree on.
func (ws worlds) merged() worlds {
	if len(ws) == 0 {
		return nil
	}
	m := world{dir: ws[0].dir, variables: map[string][]string{}}
	for _, w := range ws {
		maps.Copy(m.variables, w.variables)
		m.forgetful = m.forgetful || w.forgetful
		if w.dir != m.dir {
			m.dir = Unknown
		}
	}
	for name, values := range m.variables {
		for _, w := range ws {
			if own, set := w.variables[name]; !set || !slices.Equal(own, values) {
				m.variables[name] = []string{Unknown}
			}
		}
	}
	if len(m.variables) > maxVariables {
		m = m.forget()
	}
	return worlds{m}
}
