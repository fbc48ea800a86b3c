package chips

import (
	"slices"
	"strings"
)

// programName names what one simple command runs: the program behind any
// wrappers, without its folder, and with its subcommand if it has those.
func programName(args []string) string {
	for {
		name := args[0][strings.LastIndexByte(args[0], '/')+1:]
		if options, ok := wrapperOptions(name); ok {
			if rest := skipOptions(args[1:], options); len(rest) > 0 {
				args = rest
				continue
			}
		}
		if options, ok := toolOptions(name); ok {
			if rest := skipOptions(args[1:], options); len(rest) > 0 {
				name += " " + rest[0]
				if script := skipOptions(rest[1:], options); len(script) > 0 && runsScript(name) {
					name += " " + script[0]
				}
			}
		}
		return oneLine(name, maxSummary)
	}
}

// runsScript reports whether a tool's subcommand says nothing without the script's name that follows it.
func runsScript(name string) bool {
	return name == "npm run" || name == "pnpm run" || name == "yarn run"
}

// skipOptions returns args from the first operand on. The options listed in
// withValue take the next argument. Assignments, a toolchain ("+nightly") and
// a count ("-j 4") are no operands either.
func skipOptions(args []string, withValue string) []string {
	options := strings.Fields(withValue)
	for len(args) > 0 {
		switch arg := args[0]; {
		case slices.Contains(options, lastOption(arg)):
			args = args[min(2, len(args)):]
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"), strings.Contains(arg, "="), strings.Trim(arg, "0123456789") == "", arg == "$("+ellipsis+")":
			args = args[1:]
		default:
			return args
		}
	}
	return nil
}

// lastOption returns the second of two short options written as one: "-u" for "-Eu".
func lastOption(arg string) string {
	if len(arg) == 3 && arg[0] == '-' && arg[1] != '-' {
		return "-" + arg[2:]
	}
	return arg
}

// wrapperOptions returns the options with a value of a program that runs another.
func wrapperOptions(name string) (string, bool) {
	switch name {
	case "sudo":
		return "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot", true
	case "env":
		return "-u -C -P --unset --chdir", true
	case "time":
		return "-f -o --format --output", true
	case "nohup":
		return "", true
	}
	return "", false
}

// toolOptions returns the options with a value that can precede a tool's subcommand.
func toolOptions(name string) (string, bool) {
	switch name {
	case "git":
		return "-C -c --git-dir --work-tree --namespace --config-env", true
	case "gh":
		return "-R --repo", true
	case "go":
		return "-C", true
	case "cargo":
		return "-C -Z --config --color --manifest-path", true
	case "npm":
		return "-C -w --prefix --workspace --registry --loglevel --cache --userconfig", true
	case "pnpm":
		return "-C -F --dir --filter --reporter --loglevel", true
	case "yarn":
		return "--cwd --registry --cache-folder", true
	case "make":
		return "-C -f -I -o -W --directory --file --makefile --include-dir", true
	case "docker":
		return "-c -H -l --context --host --config --log-level --tlscacert --tlscert --tlskey", true
	case "podman":
		return "-c --connection --url --root --runroot --runtime --log-level --storage-driver --identity", true
	case "kubectl":
		return "-n -s -v --namespace --server --context --cluster --kubeconfig --user --as --token --request-timeout", true
	case "helm":
		return "-n --namespace --kube-context --kubeconfig --registry-config --repository-config", true
	case "systemctl":
		return "-H -M -t -p -n -o -s --host --machine --type --property --state --root --signal", true
	case "terraform", "brew":
		return "", true
	}
	return "", false
}
