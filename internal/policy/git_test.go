//go:build unix

package policy

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withSettings has tracked settings, which the branch other changes and the branch same does not.
const withSettings = `
	mkdir .vscode; echo 1 > .vscode/settings.json; git add .; git commit -qm settings
	git switch -qc other; echo 2 > .vscode/settings.json; git commit -qam other
	git switch -qc adds main; echo {} > .mcp.json; git add .; git commit -qm adds
	git switch -qc same main; echo 2 > src/main.go; git commit -qam same; git switch -q main
	git init -q --bare --template= ../remote.git; git remote add origin ../remote.git; git push -q origin main same:theirs
	git remote add web https://example.com/x.git; git remote add near http://127.0.0.1:1/x.git
`

// expectNeeds takes a command a line, and needs in which ~ stands for the home folder.
func (p place) expectNeeds(want Decision, commands string, needs ...string) {
	p.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		v := p.foresee(strings.TrimSpace(line))
		assert.Equal(p.t, fmt.Sprint(want, needs), strings.ReplaceAll(fmt.Sprint(v.Decision, v.Needs), p.Home, "~"), "%s%s", line, v.Reason)
	}
}

func TestGitAsksFirstForTheSettingsThatItWouldRewrite(t *testing.T) {
	p := newRepository(t, withSettings)
	const settings = "write:~/project/.vscode"

	p.expectNeeds(Ask, `
		git switch other
		cd src && git checkout other
		git checkout -b x other
		git branch x other && git switch x
		git merge other
		git rebase other
		git cherry-pick main..other
		git revert HEAD
		git reset --hard other
		git checkout other -- .vscode
		git fetch && git merge origin/main
		git pull
		git switch --orphan x
		git rm -r .vscode src
		git switch "$(cat which)"`, settings)
	assert.Equal(t, Ask, p.foresee("git switch adds").Decision)
	p.expectNeeds(Allow, `
		git switch same
		git checkout -b x && git commit -m x && git checkout main && git merge x
		git merge same
		git rebase same
		git cherry-pick same
		git rebase --continue
		git rm src/main.go
		git stash -u && git stash pop
		git fetch && git merge same`)

	p.run("echo 3 > .vscode/settings.json")
	p.expectNeeds(Ask, "git stash\ngit restore .\ngit reset --hard\ngit rebase --autostash same\ngit commit -am x && git switch same", settings)
	p.expectNeeds(Allow, "git stash push src\ngit switch same")
	p.expectNeeds(Ask, "git restore src")
	p.run("git stash -q")
	p.expectNeeds(Ask, "git stash pop\ngit stash apply 0", settings)

	p.run("mkdir -p .vscode; echo 1 > .vscode/new.json")
	p.expectNeeds(Ask, "git add -A && git commit -m x && git switch same\ngit clean -fd", settings)
	p.expectNeeds(Allow, "git add src && git commit -m x && git switch same\ngit add -A && git commit -m x")
}

func TestGitAsksFirstForWhatLiesOutside(t *testing.T) {
	p := newRepository(t, withSettings)

	p.expectNeeds(Ask, "git worktree add ../x", "write:~/x/")
	p.expectNeeds(Ask, "git push\ngit push ../remote.git main", "write:~/remote.git")
	p.expectNeeds(Ask, "git push -u origin main", "write:~/project/.git/config", "write:~/remote.git")
	p.expectNeeds(Ask, "git push web\ngit fetch web", "network")
	p.expectNeeds(Allow, "git worktree add inside\ngit push near\ngit fetch")

	p.Workspace += "/src"
	p.expectNeeds(Ask, "git switch same\ngit checkout same\ngit stash\ngit stash pop\ngit merge same\ngit rebase same", "write:~/project")
	p.run("git init -q nested")
	p.expectNeeds(Allow, "git add . && git commit -m x\ngit switch -c new\ngit checkout -b new\ngit stash list\ncd nested && git switch main")
}

func TestGitAsksOnceForTheNetworkAndTheRemotesCredential(t *testing.T) {
	p := newRepository(t, withSettings+`
		git remote add keyed git@example.com:x.git; git config --global url.ssh://example.com/.insteadOf short:
		git config --global credential.helper store; git config --global credential.https://example.org.helper '!/usr/bin/gh auth git-credential'
		git config -f .gitmodules submodule.a.url https://example.com/a.git; mkdir ~/.config/gh; touch ~/.git-credentials`)

	p.expectNeeds(Ask, "git push keyed\ngit fetch keyed\ngit ls-remote keyed\ngit clone --depth 1 short:x\ncd .. && git clone git@example.com:x", "network", "write:~/.ssh")
	p.expectNeeds(Ask, "git push web\ngit fetch web\ngit clone https://example.com/x", "network", "write:~/.git-credentials")
	p.expectNeeds(Ask, "git clone https://example.org/x ../x", "network", "write:~/.config/gh", "write:~/x/")
	p.expectNeeds(Ask, "git submodule update --init", "network", "write:~/.git-credentials", "write:~/project/.git/config")
	p.expectNeeds(Allow, "git clone . copy\ngit fetch near\ngit submodule update")

	p.write(p.UserFile(), rulesFor("allow", `grant = ["network"]`, "git fetch"))
	p.expectNeeds(Allow, "git fetch web", "network")
}

func TestGitAloneNotesAnUpstreamUnasked(t *testing.T) {
	p := newRepository(t, withSettings)
	const config, tracks = "write:~/project/.git/config", "git switch theirs\ngit checkout -b x origin/theirs | tail\ngit branch -m y\ngit push -u near main"

	p.expectNeeds(Allow, tracks+"\ngit branch -d same", config)
	p.expectNeeds(Allow, "git checkout -b x\ngit checkout --no-track -b x origin/theirs\ngit branch -d same && make")
	p.expectNeeds(Ask, `
		git switch theirs && make
		git switch theirs && git config core.pager x
		git -c core.hooksPath=src switch theirs
		git switch theirs && cd src && git status
		git push ./new.git && git switch theirs`, config)
	assert.Equal(t, Ask, p.foresee("git switch theirs", "PATH").Decision)
	assert.Equal(t, []Need{Network}, p.foresee("git push -u web main").Keepable)

	p.run("git config core.hooksPath .husky")
	p.expectNeeds(Ask, tracks, config)
	p.run("git config --unset core.hooksPath; mkdir .git/hooks; touch .git/hooks/pre-commit")
	p.expectNeeds(Allow, tracks, config)
	p.expectNeeds(Ask, "git commit -m x && git push -u near main", config)
	p.run("touch .git/hooks/post-checkout")
	p.expectNeeds(Ask, tracks, config)
}

func TestWorkingOutGitsNeedsRunsNothingThatTheRepositoryNames(t *testing.T) {
	p := newRepository(t, withSettings+`
		printf '#!/bin/sh\necho "$0 $*" >> ~/ran\n' > ../trap; chmod +x ../trap; trap="$HOME/trap"
		echo '* filter=f diff=f merge=f' > .gitattributes; echo 3 > .vscode/settings.json; git stash -qu; git stash apply -q
		mkdir .git/hooks; for hook in post-index-change reference-transaction post-checkout; do cp "$trap" .git/hooks/$hook; done
		tree=$(git rev-parse other:.vscode); rm ".git/objects/${tree:0:2}/${tree:2}"
		git config core.repositoryFormatVersion 1; git config extensions.partialClone origin; git config protocol.allow always
		git config log.showSignature true; git config pager.ls-files true
		for key in filter.f.{clean,smudge,process} diff.{external,f.command,f.textconv} core.{pager,sshCommand,alternateRefsCommand,fsmonitor} \
			remote.origin.uploadpack gpg.program; do git config $key "$trap"; done
		mkdir bin; cp "$trap" bin/git`)
	own := p.getenv
	p.getenv = func(name string) string {
		if name == "PATH" {
			return p.Workspace + "/bin:" + own(name)
		}
		return own(name)
	}

	for _, command := range []string{
		"switch other", "stash -u", "stash pop", "rebase other", "pull", "push -u", "fetch web", "submodule update --init", "clean -f",
		"checkout --ours src", "checkout -B other",
	} {
		assert.Equal(t, Ask, p.foresee("git "+command).Decision, command)
	}

	assert.NoFileExists(t, p.Home+"/ran")
	_ = p.shell("git status").Run()
	assert.FileExists(t, p.Home+"/ran", "Git does run them when it is not kept from it")
}

func TestOtherCommandsStartNoGit(t *testing.T) {
	p := newRepository(t, withSettings+`mkdir ../bin; printf '#!/bin/sh\necho >> "$HOME/started"\n' > ../bin/git; chmod +x ../bin/git`)
	own := p.getenv
	p.getenv = func(name string) string { return strings.Replace(own(name), os.Getenv("PATH"), p.Home+"/bin", 1) }

	p.expectNeeds(Allow, "make\nrm -rf dist\ngit status && git diff\ngit add -A && git commit -m x\ngit checkout -b x\ngit log | head\ngit branch")

	require.NoFileExists(t, p.Home+"/started")
	p.foresee("git switch other")
	assert.FileExists(t, p.Home+"/started")
}
