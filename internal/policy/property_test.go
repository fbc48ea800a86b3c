//go:build unix

package policy

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/policy/internal/script"
)

// The generated commands name only these programs, which are stubs where they run.
var (
	stubs     = []string{"alpha", "beta", "gamma", "delta"}
	stubRules = rulesFor("allow", `grant = ["network"]`, "alpha") + rulesFor("ask", "", "beta go") + rulesFor("deny", "", "gamma go", "delta -x")
	arguments = []string{"go", "stop", "-x", "-v", "--name=a b", "it's", "#", "a;b", "$(gamma go)"}
)

// shapes put commands in the place of %s, and quoted ones in that of %q.
var shapes = []string{
	"%s; %s", "%s && %s", "%s\n%s", "{ ! { %s; } || %s; }", "%s | %s", "( %s )", "{ %s; }", "if %s; then %s; fi", "for i in 1; do %s; done",
	"case x in x) %s;; esac", "f() { %s; }; unset -f g", "true $( %s )", `true "${u:-$( %s )}"`, "x=$( %s )", "true $(( $( %s ) + 0 ))",
	"[[ -n $( %s ) ]]", "true <<< $( %s )", "declare y=$( %s )", "true # x \\\n%s", "true \r#; %s", "true <<'E'\nx\\\nE\n%s",
	"eval %q", "bash -c %q", "bash -e -c %q", "( trap %q EXIT )", "bash <<< %q",
}

var prefixes = []string{"", "", "", "CI=1 ", "command ", "env A=1 ", "env -u B ", "nice -n 1 ", "true | xargs -I{} "}

// A generator spells the same commands for the same choices, whatever its quoting.
type generator struct{ choices, quoting *rand.Rand }

func newGenerator(choices, quoting uint64) generator {
	return generator{rand.New(rand.NewPCG(choices, 1)), rand.New(rand.NewPCG(quoting, 2))}
}

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func (g generator) quote(word string) string {
	var b strings.Builder
	for len(word) > 0 {
		piece := word[:1+g.quoting.IntN(len(word))]
		word = word[len(piece):]
		switch style := g.quoting.IntN(5); {
		case style == 0:
			b.WriteString(`"` + strings.NewReplacer(`"`, `\"`, `$`, `\$`, `\`, `\\`).Replace(piece) + `"`)
		case style == 1 && len(piece) == 1 && piece != "\n" && piece != "\r":
			b.WriteString(`\` + piece)
		case style == 2 && len(piece) == 1:
			fmt.Fprintf(&b, `$'\x%02x'`, piece[0])
		case style == 3:
			b.WriteString(quote([]string{piece}))
		default:
			b.WriteString("'" + strings.ReplaceAll(piece, "'", `'\''`) + "'")
		}
	}
	return b.String()
}

func (g generator) command(depth int) string {
	if depth == 0 || g.choices.IntN(4) == 0 {
		call := pick(g.choices, prefixes) + g.quote(pick(g.choices, stubs))
		for range g.choices.IntN(3) {
			call += " " + g.quote(pick(g.choices, arguments))
		}
		return call
	}
	shape := pick(g.choices, shapes)
	var parts []any
	for range strings.Count(shape, "%") {
		part := g.command(depth - 1)
		if strings.Contains(shape, "%q") {
			part = g.quote(part)
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf(strings.ReplaceAll(shape, "%q", "%s"), parts...)
}

func strictness(v Verdict) int { return slices.Index([]Decision{Allow, Ask, Deny}, v.Decision) }

func TestAppendingACommandNeverLoosensADecision(t *testing.T) {
	for _, sandbox := range []bool{true, false} {
		p := newPlace(t, sandbox, stubRules)
		for seed := range uint64(500) {
			g := newGenerator(seed, seed)
			first := g.command(2)
			both := first + pick(g.choices, []string{"; ", " && ", " || ", "\n", " & ", "\n) "}) + g.command(2)

			require.GreaterOrEqual(t, strictness(p.check(both)), strictness(p.check(first)), "seed %d: %s", seed, both)
		}
	}
}

func TestCommandsThatAreReadAtOnceKeepTheirOwnWords(t *testing.T) {
	p := newPlace(t, false, stubRules)
	var readers sync.WaitGroup
	for _, command := range []string{`$'alph\x61' 'x'`, `$'bet\x61' 'go'`, `$'gamm\x61' 'go'`} {
		want := p.check(command)
		readers.Go(func() {
			for range 200 {
				assert.Equal(t, want, p.check(command), command)
			}
		})
	}
	readers.Wait()
}

func TestQuotingNeverChangesADecision(t *testing.T) {
	for _, sandbox := range []bool{true, false} {
		p := newPlace(t, sandbox, stubRules)
		decisions := map[Decision]bool{}
		for seed := range uint64(500) {
			one, other := newGenerator(seed, 1).command(2), newGenerator(seed, 2).command(2)

			want, got := p.check(one), p.check(other)

			require.Equal(t, want.Decision, got.Decision, "seed %d:\n%s\n%s", seed, one, other)
			require.Equal(t, want.Needs, got.Needs, "seed %d:\n%s\n%s", seed, one, other)
			decisions[got.Decision] = true
		}
		assert.Len(t, decisions, 3)
	}
}

// stubRunner returns a function that runs a command in bash, where only stubs
// and launchers can be found, and returns the stubs that started.
func stubRunner(t testing.TB) func(command string) []string {
	dir := t.TempDir()
	for _, name := range []string{"bash", "env", "nice", "xargs"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skipf("%s is not installed", name)
		}
		require.NoError(t, os.Symlink(path, dir+"/"+name))
	}
	for _, name := range stubs {
		require.NoError(t, os.WriteFile(dir+"/"+name, []byte("#!/bin/sh\necho "+name+" >&3\n"), 0o700))
	}
	return func(command string) []string {
		bash := exec.Command(dir+"/bash", "-c", "exec 3>&1 >/dev/null\n"+command)
		bash.Dir, bash.Env = dir, []string{"PATH=" + dir}
		started, _ := bash.Output() // a failing command has still started programs
		return strings.Fields(string(started))
	}
}

func requireSeen(t *testing.T, command string, started []string) {
	calls, _ := script.Calls(command)
	for _, name := range started {
		require.True(t, slices.ContainsFunc(calls, func(c script.Call) bool { return c.Program() == name }), "%s was not seen in %q", name, command)
	}
}

func TestEveryProgramThatBashStartsWasSeen(t *testing.T) {
	editortest.Slow(t)
	run := stubRunner(t)
	total := 0
	for seed := range uint64(200) {
		command := newGenerator(seed, seed).command(2)

		started := run(command)

		requireSeen(t, command, started)
		total += len(started)
	}
	assert.Greater(t, total, 150)
}

// FuzzMatcher only judges the fuzzer's own text. What runs in bash comes from the generator.
// Pass -fuzzminimizetime 1x, or nearly all the time goes into shrinking.
func FuzzMatcher(f *testing.F) {
	for i, text := range []string{"alpha | tail", "gamma go", "cd src && alpha > x", "sudo -u x beta {go,y} <<E\n$(a)\nE", "git checkout [a]* ~x $'\\u00e9'", "rm -r \"\" -"} {
		f.Add(text, uint64(i))
	}
	f.Add("", uint64(127)) // a subshell after a comment that ends in a backslash
	sandboxed, bare, run := newPlace(f, true, stubRules), newPlace(f, false, stubRules), stubRunner(f)
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		generated := newGenerator(seed, seed).command(3)
		for _, p := range []place{sandboxed, bare} {
			judge := func(command string) int {
				return strictness(p.Check(Request{Command: command, Dir: p.Workspace, Shell: "bash"}))
			}
			if _, err := script.Calls(text); err == nil { // else what follows may complete it
				require.GreaterOrEqual(t, min(judge(text+"\n\n"+generated), 1), min(judge(text+"\n\n"), 1))
			}
			require.Equal(t, judge(generated), judge(newGenerator(seed, seed+1).command(3)), generated)
		}
		requireSeen(t, generated, run(generated))
	})
}
