package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/chipd/chipd/internal/policy/internal/script"
)

// table maps each of the space-separated keys to the space-separated values.
func table(rows map[string]string) func() map[string][]string {
	return sync.OnceValue(func() map[string][]string {
		split := map[string][]string{}
		for keys, values := range rows {
			for key := range strings.FieldsSeq(keys) {
				split[key] = strings.Fields(values)
			}
		}
		return split
	})
}

var stateBuiltins = strings.Fields(`. alias bind cd compgen complete declare enable eval export fc getopts hash let local mapfile
	popd pushd read readarray readonly set shopt source typeset ulimit umask unalias unset wait`)

// changesShell is true of the builtins that affect later steps, or evaluate text.
func changesShell(call script.Call) bool { return slices.Contains(stateBuiltins, call.Program()) }

// codeOptions are the interpreters, with the options that take code.
var codeOptions = table(map[string]string{
	"python":      "-c -i",
	"node bun":    "-e -p -r -i --eval --print --require --import --loader",
	"perl ruby":   "-e -E -M -r",
	"php":         "-r -a -d",
	"lua rscript": "-e",
	"osascript":   "-e",
})

// programsOfCode take a program as an operand.
var programsOfCode = strings.Fields("awk gawk mawk sed sqlite3 psql mysql ssh pwsh")

// takesCodeFromInput is true of an interpreter that names no script.
func takesCodeFromInput(call script.Call) bool {
	_, interpreter := codeOptions()[call.Family()]
	if !interpreter || call.HasOption("--version", "--test") {
		return false
	}
	operands := call.Operands()
	return len(operands) == 0 || operands[0].Text == "-" || strings.HasPrefix(operands[0].Text, "/dev/")
}

// riskyEverywhere are options that write or execute in many programs.
var riskyEverywhere = strings.Fields("--output --exec --eval --shell --pager --editor")

// riskyOptions write a file or run a program that the caller chooses.
var riskyOptions = table(map[string]string{
	"git":                             "--ext-diff --textconv --upload-pack --receive-pack --open-files-in-pager --output-directory --template --config --extcmd --show-signature",
	"find":                            "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf",
	"fd":                              "-x -X --exec-batch",
	"rg":                              "-z --pre --search-zip --hostname-bin",
	"sort":                            "-o -T --compress-program --files0-from",
	"wc":                              "--files0-from",
	"tree":                            "-o -R",
	"base64":                          "-o",
	"jq":                              "-f -L --from-file",
	"md5sum sha1sum sha256sum shasum": "-c --check",
	"printf test [":                   "-v",
	"go":                              "-o -exec -toolexec -vettool -ldflags -gcflags -overlay -modfile --toolexec --vettool --ldflags --gcflags --overlay --modfile",
	"cargo":                           "-Z --config",
	"make":                            "-f -E -C --file --makefile --directory",
	"npm pnpm yarn npx":               "--script-shell --node-options --userconfig --globalconfig --git --call",
	"tar":                             "-I -F --to-command --checkpoint-action --use-compress-program --rsh-command",
	"curl":                            "-o -O -K -D -c --config --output-dir --remote-name --dump-header --cookie-jar --trace",
	"wget":                            "-O -o -e -P --execute --output-document --use-askpass",
	"rsync scp":                       "-e -o -S --rsh --rsync-path",
})

// riskyInGit are short options that are harmless in other subcommands.
var riskyInGit = table(map[string]string{"grep": "-O", "rebase difftool": "-x", "clone": "-u -c", "archive format-patch": "-o"})

// hasRiskyArguments judges what follows the first words of a call, which a rule has named.
func hasRiskyArguments(call script.Call, named int) bool {
	family := call.Family()
	rest := slices.Concat(call[:1], call[named:])
	options := slices.Concat(riskyEverywhere, riskyOptions()[family])
	if named == 1 || call[named-1].IsOption() { // else they are the options of a script
		options = append(options, codeOptions()[family]...)
	}
	switch {
	case slices.Contains(programsOfCode, family), takesCodeFromInput(call):
		return true
	case family == "git" && call[1].IsOption() && named == 1: // -c, -C, --exec-path and more
		return true
	case family == "git":
		options = append(options, riskyInGit()[call[1].Text]...)
	case family == "make" && slices.ContainsFunc(rest, func(w script.Word) bool { return strings.Contains(w.Text, "=") }):
		return true
	}
	return rest.HasOption(options...) || slices.ContainsFunc(rest, mayBecomeOption)
}

func mayBecomeOption(w script.Word) bool {
	return w.Form == script.Dynamic || w.Form == script.Glob && (w.Prefix == "" || w.Prefix[0] == '-')
}
