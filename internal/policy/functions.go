package policy

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/policy/internal/script"
	"github.com/chipd/chipd/internal/shell"
)

// unseenBody stands for what a function does, as a sourced file would: it may change the directory and any variable.
const unseenBody = "() { . ./unseen; }\n"

// judgeWithFunctions is judge for a command that may call the functions of earlier ones. No rule permits
// such a command, and one that names what they plainly call holds for it. A function that takes a program's
// name is judged in full, as if it were written out. Any other is like a script file, which may do anything.
func (h hearing) judgeWithFunctions() Verdict {
	var definitions, bodies strings.Builder
	called := calledFunctions(h.Command, h.Functions)
	for name, text := range h.Functions {
		if shell.IsExportedFunction(name, text) {
			h.Carried = append(h.Carried, name)
		}
	}
	h.Getenv = withUnexported(h.Getenv, h.Functions)
	if len(called) == 0 {
		return h.judge()
	}
	for _, name := range called {
		bodies.WriteString(h.Functions[name])
		if shadowsProgram(name) {
			definitions.WriteString(h.Functions[name])
		} else {
			definitions.WriteString(name + unseenBody)
		}
	}
	direct := slices.DeleteFunc(called, func(name string) bool { return !strings.Contains(h.Command, name) })
	h.Command = definitions.String() + h.Command
	v := h.judge()
	inside, _ := script.Calls(bodies.String()) // what cannot be read is like a script file
	if reason := h.rules.restricts(inside, Deny, script.Yes); reason != "" {
		v = Verdict{Decision: Deny, Reason: reason}
	} else if reason := h.rules.restricts(inside, Ask, script.Yes); reason != "" && v.Decision != Deny {
		v = v.asking(reason)
	}
	if v.Decision != Allow && len(direct) > 0 {
		v.Reason = withClause(v.Reason, "an earlier command has made a shell function of "+strings.Join(direct, ", "))
	}
	return v
}

// withUnexported takes a variable that a function names for unknown if the
// environment lacks it, since it is carried along with the function.
func withUnexported(getenv func(string) string, functions map[string]string) func(string) string {
	named := sync.OnceValue(func() map[string]bool { return shell.Words(slices.Collect(maps.Values(functions))...) })
	return func(name string) string {
		if getenv(name) == "" && named()[name] {
			return script.Unknown
		}
		return getenv(name)
	}
}

// calledFunctions returns the sorted names of those that the command calls, and that they call in turn.
func calledFunctions(command string, functions map[string]string) []string {
	if len(functions) == 0 {
		return nil
	}
	called, texts := map[string]bool{}, []string{command, "command_not_found_handle"}
	for ; len(texts) > 0; texts = texts[1:] {
		calls, _ := script.Calls(texts[0]) // judge reports a command that cannot be read
		for _, call := range calls {
			name := call[0].Text
			if text, is := functions[name]; is && !called[name] {
				called[name], texts = true, append(texts, text)
			}
		}
	}
	return slices.Sorted(maps.Keys(called))
}

func shadowsProgram(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil || slices.Contains([]string{"cd", "pushd", "popd", "command_not_found_handle"}, name)
}
