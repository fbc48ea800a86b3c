//go:build unix

package policy

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHarmlessPartsDoNotDefeatAGrant(t *testing.T) {
	for _, need := range []string{"network", "write:~/.ssh", "unsandboxed"} {
		p := newPlace(t, true, rulesFor("allow", `grant = ["`+need+`"]`, "make fetch", "git commit"))

		p.expect(Allow, `
			make fetch | jq .n
			make fetch | jq -r '.items[] | .name' | sort | uniq -c > names.txt
			make fetch 2>&1 | tee fetch.log | sed -n '1,20p'
			make fetch | sed 's/a[0-9]*/b/g' | awk '{print $1}'
			set -euo pipefail; mkdir -p data && make fetch
			git add -A && git commit -m x
			git add src && git commit -m "$(cat <<'EOF'⏎Say $(why)⏎EOF⏎)"`, need)
		p.expect(Ask, `
			make fetch | sed 's/a/b/e'
			make fetch | sed 's/[/]/e;s/a/b/'
			make fetch | sed -n -e 1p -e 'e id'
			make fetch | awk '{system($1)}'
			make fetch | sh
			git commit -m "$(cat <<EOF⏎$(id)⏎EOF⏎)"`, need)
		if need != "network" {
			p.expect(Ask, "git add -e && git commit\nmake fetch | tee out/key\nmake fetch | tee .envrc\nmake fetch | uniq - x\nmake fetch && jq . out/key", need)
		}
	}
}

func TestAlwaysForACommitCoversStagingBeforeIt(t *testing.T) {
	for _, sandbox := range []bool{true, false} {
		p := newPlace(t, sandbox, "")
		needs := map[bool][]string{true: {"write:~/.ssh"}}[sandbox]
		always := p.check("git add -A && git commit -m x", needs...).Always
		assert.NotContains(t, always.Text(), "git add")

		require.NoError(t, always.Store())

		p.expect(Allow, "git commit -m y\ngit add src && git commit -m z", needs...)
		p.expect(Ask, "git add -A", needs...)
	}
}

func TestAlwaysNamesOnlyWhatCouldUseTheNetwork(t *testing.T) {
	p := newPlace(t, true, "")
	for command, want := range map[string]string{
		"source .venv/bin/activate && pip install x && deactivate": "pip use the network to fetch packages",
		"git add . && git commit -m x && git push && date":         "`git push`, with any arguments, use the network",
		"git add . && git commit -m x | tail":                      "`git commit`, with any arguments, use the network",
	} {
		assert.Equal(t, "In this workspace, let "+want, p.check(command, "network").Always.Text())
	}
}

func TestQuestionSaysHowMuchItGrants(t *testing.T) {
	p := newPlace(t, true, "[sandbox]\nhide = ['.env*', '~/notes']")
	p.write(p.Home+"/.bashrc", "")
	p.write(p.Workspace+"/.env.local", "")
	p.write(p.Home+"/notes/a", "")
	for need, want := range map[string]string{
		"write:.env.local": p.Workspace + "/.env.local (which lets it read " + p.Workspace + "/.env.local, although a rule hides that)",
		"write:~/notes/a":  p.Home + "/notes/a (which lets it read " + p.Home + "/notes, although a rule hides that)",
		"write:~":          p.Home + " (your whole home folder)",
		"write:/":          "/ (all that is in it, your home folder too)",
		"write:~/.config":  p.Home + "/.config (all that is in it)",
		"write:~/.bashrc":  p.Home + "/.bashrc",
		"write:~/.ssh/key": p.Home + "/.ssh/key (which opens the credentials in " + p.Home + "/.ssh)",
	} {
		assert.Equal(t, "It needs to write to "+want, p.check("make", need).Reason)
		assert.Equal(t, losesWork+"; it may write to "+want, p.check("git clean -f", need).Reason)
	}
}

func TestLinkInTheWorkspaceDoesNotMoveAGrant(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.Workspace+"/.vscode/settings.json", "")
	first := p.check("make", "write:.vscode")
	require.NoError(t, first.Always.Store())
	require.Equal(t, first.Needs, p.check("make").Needs)

	require.NoError(t, os.RemoveAll(p.Workspace+"/.vscode"))
	require.NoError(t, os.Symlink(p.Home+"/.ssh", p.Workspace+"/.vscode"))

	assert.Empty(t, p.check("make").Needs)
	assert.Empty(t, p.open(Request{Dir: p.Workspace, Kept: first.Keepable}).given)
}
