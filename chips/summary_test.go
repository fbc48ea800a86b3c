package chips

import (
	"runtime/debug"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

var summaries = map[string]string{
	"npm start":                "npm start",
	"cd app && npm run build":  "cd, npm run build",
	"npm run -w web lint -- .": "npm run lint",
	"npm run":                  "npm run",
	"git add a && git add b && git commit -m x": "git add, git commit",
	"git -C repo status":                        "git status",
	"CGO_ENABLED=0 go test ./... | tee log":     "go test, tee",

	"sudo -Eu www env -u A B=1 nohup /usr/bin/time -f %e make -j 4 CC=gcc all": "make all",
	"time cargo +nightly build":                  "cargo build",
	"sudo -v; env":                               "sudo, env",
	"export A=1; B=2; ./scripts/build.sh --fast": "build.sh",
	"git --version; make -C":                     "git, make",
	"git -c a.b=c --no-pager 'log'":              "git log",
	"make -j $(nproc) test":                      "make test, nproc",
	"kubectl -n prod get pods; ls; pwd; ls":      "kubectl get, ls, pwd, ls",
	"pnpm --filter web dev &":                    "pnpm dev",
	`echo "a && b" # ; rm`:                       "echo",
	"for f in *; do \\wc $f; done":               "wc",
	`"$HOME/bin/tool" x; ${CC:-cc} a.c`:          "tool, ${CC:-cc}",
	"cat <<EOF | wc\nrm -rf x\nEOF":              "cat, wc",
	"\n echo 'unclosed\nsecond line":             "echo 'unclosed",
	"A=1":                                        "A=1",
	"'a\x1b\nb' c":                               "a b",
	"":                                           "",
}

func TestCommandSummary(t *testing.T) {
	for command, want := range summaries {
		assert.Equal(t, want, summarize(command), command)
	}
}

func TestToolsKeepTheirSubcommand(t *testing.T) {
	for tool := range strings.FieldsSeq("git gh go cargo npm pnpm yarn make docker podman kubectl helm terraform systemctl brew") {
		assert.Equal(t, tool+" verb", summarize(tool+" --quiet verb noun"))
	}
	assert.Equal(t, "python", summarize("python verb"))
}

func TestHugeOrDeepCommandIsShownByItsFirstLine(t *testing.T) {
	// Overflowing the stack is fatal, so a missing guard ends the test binary.
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	for _, unit := range []string{"( ", "$(", "{ ", "if ", "a|", "a&&", "${a:-", "$((-", "\"$(", "time ", "[[ ! "} {
		for _, size := range []int{maxParsedBytes - 10, 1 << 20} {
			assert.Equal(t, "a 1", summarize("a 1\n"+strings.Repeat(unit, size/len(unit))+"a"), unit)
		}
	}
	assert.Equal(t, "a", summarize(strings.Repeat("a 1 && ", 200)+"a"))
}

func FuzzSummary(f *testing.F) {
	for command := range summaries {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, line := range []string{summarize(command), cleanIntent(command, command)} {
			assert.True(t, utf8.ValidString(line))
			assert.False(t, strings.ContainsFunc(line, isUnsafe))
		}
		assert.LessOrEqual(t, utf8.RuneCountInString(summarize(command)), maxSummary)
	})
}
