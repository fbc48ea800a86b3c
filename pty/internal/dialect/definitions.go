package dialect

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/chipd/chipd/internal/lazy"
	"github.com/chipd/chipd/internal/shell"
)

// Definitions are a shell's functions, and the variables that they name and that it does not export.

// seeDefinitions are the builtins that can use or make a definition which a script does not name.
var seeDefinitions = strings.Fields(`source . eval builtin declare typeset set compgen functions autoload`)

// extendedPattern matches what bash can parse only with its option extglob.
var extendedPattern = lazy.Regexp(`[?*+@!]\(`)

// leaveVenv stands in for the function that a Python venv defines, in a shell that cannot list its functions.
const leaveVenv = `deactivate() { set -- "$VIRTUAL_ENV/bin" ":$PATH:"; ` +
	`while [ "${2#*":$1:"}" != "$2" ]; do set -- "$1" "${2%%":$1:"*}:${2#*":$1:"}"; done; ` +
	`set -- "${2#:}"; PATH=${1%:}; unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT; unset -f deactivate; }; `

func (s Script) isBash() bool { return strings.HasPrefix(shell.Name(s.Shell), "bash") }
func (s Script) isZsh() bool  { return strings.HasPrefix(shell.Name(s.Shell), "zsh") }

// definitions returns those of the script's Bindings that its shell can read.
func (s Script) definitions() shell.Bindings {
	name, own := shell.Name(s.Shell), shell.Bindings{}
	for binding, text := range s.Bindings {
		if binding.Shell == name && text != nil {
			own[binding] = text
		}
	}
	return own
}

// loaded returns the definitions that the shell is given before the script: all
// if the script could use one, and otherwise none, which costs nothing.
func (s Script) loaded() shell.Bindings {
	all := s.definitions()
	if len(all) == 0 || s.hidesNames() {
		return all
	}
	words := shell.Words(s.Text)
	for binding, text := range all {
		// A function's name may hold any punctuation, and any program may call one that is exported.
		named := true
		for word := range shell.Words(binding.Name) {
			named = named && words[word]
		}
		if named || binding.Function && shell.IsExportedFunction(binding.Name, *text) {
			return all
		}
	}
	return nil
}

// hidesNames reports whether the script could use or make a definition without naming it.
func (s Script) hidesNames() bool {
	file, err := shell.Parse(s.Text)
	if err != nil {
		return true
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) > 0 && isOrMayBe(node.Args[0], seeDefinitions) {
				return true
			}
		case *syntax.DeclClause:
			if slices.Contains(seeDefinitions, node.Variant.Value) {
				return true
			}
		}
	}
	return false
}

// listsDefinitions reports whether the script's report is to have them.
func (s Script) listsDefinitions() bool {
	mayDefine := strings.Contains(s.Text, "(") || strings.Contains(s.Text, "function")
	return (s.isBash() || s.isZsh()) && (mayDefine || len(s.definitions()) > 0 || s.hidesNames())
}

// loading returns the commands that give the shell what earlier ones have left
// beside its environment, and the environment that those commands need.
func (s Script) loading() (commands string, env []string) {
	given := exported(s.Env)
	previous, venv := given[shell.Binding{Name: "OLDPWD"}], given[shell.Binding{Name: "VIRTUAL_ENV"}]
	switch {
	case previous != nil && s.isZsh(): // it takes no OLDPWD from its environment
		commands = "cd -q -- " + quotedOnOneLine(*previous) + " 2>/dev/null && cd -q - >/dev/null; "
	case previous != nil && s.isBash(): // nor does bash before 4.4
		commands = "OLDPWD=" + quotedOnOneLine(*previous) + "; "
	case !s.isBash() && !s.isZsh() && venv != nil && strings.Contains(s.Text, "deactivate"):
		commands = leaveVenv
	}
	var text strings.Builder
	for definition := range maps.Values(s.loaded()) {
		if s.isBash() && extendedPattern().MatchString(*definition) {
			text.WriteString("builtin shopt -s extglob\n")
		}
		// One that the shell has listed in a way that it cannot read is lost alone.
		text.WriteString("builtin eval " + singleQuoted(*definition) + " 2>/dev/null\n")
	}
	if text.Len() == 0 {
		return commands, s.Env
	}
	s.Text = text.String()
	s = s.throughVariables()
	return commands + s.Text + "; ", s.Env
}

// dropUnnamedVariables takes out the changes to variables that are neither exported
// nor named by a function, which would not work without them.
func (s Script) dropUnnamedVariables(changes shell.Bindings) {
	all := s.definitions()
	maps.Copy(all, changes)
	named := shell.Words(slices.Collect(maps.Values(all.Functions(s.Shell)))...)
	maps.DeleteFunc(changes, func(b shell.Binding, _ *string) bool {
		return b.Shell != "" && !b.Function && !named[b.Name] && s.Bindings[b] == nil
	})
}
