package shell

import (
	"strings"
	"unicode"
)

// A Binding names something that a shell keeps from one command to the next.
type Binding struct {
	Name     string
	Shell    string // the Name of the shell that can read its text; empty for an exported variable
	Function bool
}

// Bindings has the value of each exported variable, and for a function or any other
// variable the command that defines it. Nil stands for one that was unset.
type Bindings map[Binding]*string

// Exported returns the exported variables by their names.
func (b Bindings) Exported() map[string]*string {
	variables := map[string]*string{}
	for binding, value := range b {
		if binding.Shell == "" {
			variables[binding.Name] = value
		}
	}
	return variables
}

// Functions returns the definitions by their names, for the shell at the path.
func (b Bindings) Functions(path string) map[string]string {
	functions, name := map[string]string{}, Name(path)
	for binding, text := range b {
		if binding.Function && binding.Shell == name && text != nil {
			functions[binding.Name] = *text
		}
	}
	return functions
}

// IsExportedFunction reports whether a definition by bash passes the function on to other programs.
func IsExportedFunction(name, definition string) bool {
	return strings.Contains(definition, "\ndeclare -fx "+name+"\n")
}

// Words returns the parts of the scripts that could be a variable's name, wherever they stand.
func Words(scripts ...string) map[string]bool {
	words := map[string]bool{}
	parts := func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	for _, script := range scripts {
		for word := range strings.FieldsFuncSeq(script, parts) {
			words[word] = true
		}
	}
	return words
}
