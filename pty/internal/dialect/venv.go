package dialect

import (
	"slices"
	"strings"
)

// leaveVenv stands in for the function that a Python venv defines, which is lost with the shell that activated it.
const leaveVenv = `deactivate() { set -- "$VIRTUAL_ENV/bin" ":$PATH:"; ` +
	`while [ "${2#*":$1:"}" != "$2" ]; do set -- "$1" "${2%%":$1:"*}:${2#*":$1:"}"; done; ` +
	`set -- "${2#:}"; PATH=${1%:}; unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT; unset -f deactivate; }; `

// venvFunction returns leaveVenv if the script may call it, and otherwise "".
func (s Script) venvFunction() string {
	active := slices.ContainsFunc(s.Env, func(entry string) bool { return nameOf(entry) == "VIRTUAL_ENV" })
	if active && strings.Contains(s.Text, "deactivate") {
		return leaveVenv
	}
	return ""
}
