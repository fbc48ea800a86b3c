package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// An installer is a package manager. Its lists are of subcommands.
type installer struct {
	installs []string // need the network, so they ask before they run
	builds   []string // fetch only what is missing, so they get the network on request
}

func commands(list string) []string { return strings.Split(list, ", ") }

var installers = map[string]installer{
	"npm":      {installs: commands("install, i, ci, add, update, create"), builds: commands("init, audit, outdated, view, uninstall")},
	"pnpm":     {installs: commands("install, i, add, update, create")},
	"yarn":     {installs: commands("install, add, upgrade, up, create")},
	"bun":      {installs: commands("install, i, add, update, create")},
	"pip":      {installs: commands("install, download, wheel")},
	"uv":       {installs: commands("sync, add, lock, pip install, pip sync, pip compile"), builds: commands("venv")},
	"poetry":   {installs: commands("install, add, update, lock")},
	"go":       {installs: commands("get, mod download, mod tidy"), builds: commands("build, test, vet, install, list, mod init, mod vendor")},
	"cargo":    {installs: commands("fetch, add, update, install"), builds: commands("build, check, test, clippy, doc, new, init")},
	"bundle":   {installs: commands("install, add, update")},
	"composer": {installs: commands("install, require, update")},
}

// installs is true of a call that will fail without the network.
func installs(c script.Call) bool {
	name, call := asInstaller(c)
	fetchesTool := name == "go" && call.Does("install") && strings.Contains(call[len(call)-1].Text, "@")
	return (fetchesTool || call.Does(installers[name].installs...)) && !call.HasOption("--offline", "--no-index", "--help", "--version")
}

// downloadsTool is true of a call that runs a package which the project does not have.
func (h hearing) downloadsTool(c script.Call) bool {
	if name := c.Program(); name == "pnpm" || name == "yarn" {
		return c.Does("dlx")
	}
	i := slices.IndexFunc(c[1:], func(w script.Word) bool { return !w.IsOption() }) + 1
	if c.Program() != "npx" || i == 0 || c[:i].HasOption("--offline", "--no-install") {
		return false
	}
	if strings.LastIndexByte(c[i].Text, '@') > 0 { // a version
		return true
	}
	has := func(folder string) bool {
		return exists(folder+"/node_modules/.bin/"+c[i].Text) || exists(folder+"/node_modules/"+c[i].Text)
	}
	return c[:i].HasOption("-y", "--yes") && !slices.ContainsFunc(append(h.folders(), h.Dir), has)
}

// asInstaller returns the name of the call's package manager, and the call in its usual spelling.
func asInstaller(call script.Call) (string, script.Call) {
	name := call.Family()
	operands := call.Operands()
	with := func(subcommand string) script.Call {
		return slices.Concat(call[:1], script.Call{{Text: subcommand}}, call[1:])
	}
	switch {
	case name == "python" && len(call) > 2 && call[1:].StartsWith("-m", "pip"):
		return "pip", call[2:]
	case name == "npx" && len(operands) > 0 && strings.HasPrefix(operands[0].Text, "create-"):
		return "npm", with("create")
	case name == "npm" && len(operands) > 1 && operands[0].Text == "init":
		return name, with("create")
	case (name == "yarn" || name == "bundle") && len(operands) == 0 && !call.HasOption("-v"):
		return name, with("install")
	default:
		return name, call
	}
}

// installerOf names the package manager whose grant would cover the step, or
// returns "". Such a grant applies only where the command needs the network.
func (p plan) installerOf(step script.Step) string {
	if !p.Sandbox || !slices.Contains(p.Needs, Network) {
		return ""
	}
	if p.preparesVenv(step) {
		return "pip"
	}
	name, call := asInstaller(step.Call)
	program := step.Call[0].Text
	onPath := !strings.Contains(program, "/") || name == "pip" && p.inVenv(step, program)
	known := call.Does(installers[name].installs...) || call.Does(installers[name].builds...)
	if !onPath || !known || hasRiskyArguments(call, 1) {
		return ""
	}
	return name
}

// preparesVenv is true of making or activating a virtual environment, without which pip is seldom used.
func (p plan) preparesVenv(step script.Step) bool {
	call := step.Call
	if len(call) == 2 && (call.StartsWith("source") || call.StartsWith(".")) {
		return call.IsLiteral() && filepath.Base(call[1].Text) == "activate" && p.inVenv(step, call[1].Text)
	}
	return call.Family() == "python" && !strings.Contains(call[0].Text, "/") && call[1:].StartsWith("-m", "venv")
}

// inVenv is true of a file in a bin folder within the workspace.
func (p plan) inVenv(step script.Step, path string) bool {
	folder := filepath.Dir(path)
	outside := func(dir string) bool { return !p.workspace.Holds(dir, folder) }
	return filepath.Base(folder) == "bin" && !slices.ContainsFunc(step.Dirs, outside)
}
