//go:build unix

package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A place is a scratch home and workspace. Commands are only judged in it.
type place struct {
	Policy
	t testing.TB
}

func newPlace(t testing.TB, sandbox bool, rules string) place {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	env := map[string]string{"HOME": home, "PATH": os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM": "1"}
	p := place{For(home+"/project", func(name string) string { return env[name] }, sandbox), t}
	p.write(p.UserFile(), rules)
	p.write(p.Workspace+"/src/main.go", "")
	p.write(home+"/.ssh/key", "")
	require.NoError(t, os.Symlink(home+"/.ssh", p.Workspace+"/out"))
	require.NoError(t, os.Symlink(home+"/missing", p.Workspace+"/dangling"))
	require.NoError(t, os.Symlink("loop", p.Workspace+"/loop"))
	return p
}

func (p place) write(path, text string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(p.t, os.WriteFile(path, []byte(text), 0o600))
}

func (p place) check(command string, needs ...string) Verdict {
	parsed, err := p.ParseNeeds(needs, p.Workspace)
	require.NoError(p.t, err)
	return p.Check(Request{Command: command, Dir: p.Workspace, Shell: "/bin/bash", Needs: parsed})
}

// expect takes a command a line, with ⏎ for a line feed within one.
func (p place) expect(want Decision, commands string, needs ...string) {
	p.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		command := strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
		v := p.check(strings.ReplaceAll(command, "´", "`"), needs...)
		assert.Equal(p.t, want, v.Decision, "%s: %s", command, v.Reason)
	}
}

func rulesFor(decision, extra string, commands ...string) string {
	var text strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&text, "[[rule]]\ncommand = %q\ndecision = %q\n%s\n", command, decision, extra)
	}
	return text.String()
}

func TestOrdinaryDayAsksNothingInTheSandbox(t *testing.T) {
	day, err := os.ReadFile("testdata/day.txt")
	require.NoError(t, err)

	newPlace(t, true, "").expect(Allow, string(day))
}

func TestQuestionSaysThatACommandCannotBeParsed(t *testing.T) {
	for _, rules := range []string{"", rulesFor("ask", "", "git push"), rulesFor("deny", "", "git push")} {
		v := newPlace(t, true, rules).check("if")

		assert.Equal(t, Ask, v.Decision)
		assert.Contains(t, v.Reason, "it cannot be parsed (1:1: ")
		assert.NotContains(t, v.Reason, "git push")
	}
	p := newPlace(t, true, rulesFor("ask", "", "git push"))
	assert.Equal(t, "A rule asks before `git push`", p.check("git push\nif").Reason)
	assert.Contains(t, p.check("git $WHAT").Reason, "could be `git push`")
}

func TestDenySeesThroughOtherSpellings(t *testing.T) {
	p := newPlace(t, true, rulesFor("deny", "", "git push", "rm -rf", "curl", "kubectl delete pod", "git commit --no-verify", "git branch -D")+rulesFor("allow", "", "git"))

	p.expect(Deny, `
		git push
		/usr/bin/git push origin main
		./git push
		GIT push
		"git" 'pu'sh
		\git p\ush
		$'\x67it' $"push"
		git \⏎push
		git -C . -c a=b --no-pager push
		git --git-dir=.git push
		A=1 git push
		env -i -u X A=1 git push
		env -S 'git push'
		sudo -u bob nice -n 5 timeout -s KILL 10 git push
		command git push
		exec -a x git push
		time git push
		nohup git push &
		true && (false || { git push; })
		echo $(git push)
		echo "´git push´"
		cat <(git push)
		cat <<EOF⏎$(git push)⏎EOF
		x=${y:-$(git push)}
		for i in 1; do if true; then git push; fi; done
		f() { git push; }
		bash -c 'git push'
		sh -euo pipefail -c "cd $DIR && git push"
		bash -c 'A=1 bash -c "git push"'
		bash <<'EOF'⏎git push⏎EOF
		sh <<< 'git push'
		eval git push
		trap 'git push' EXIT
		alias p='git push'
		flock lock -c 'git push'
		watch -n 1 git push
		git submodule foreach git push
		ls | xargs -n 1 -I{} curl {}
		find . -name x -exec curl {} \;
		npx -y curl
		uv run --with x curl
		"$HOME"/bin/curl
		rm -fr x
		rm x -r -v -f
		rm -Rf x
		rm --recursive --force x
		rm -R --forc x
		git commit -anm x
		git branch --delete -f x
		kubectl -n prod delete --now pod x
		git push⏎(
		echo `+"\r"+`#; git push`)
	p.expect(Ask, `
		$GIT push
		git $WHAT
		git {push,}
		gi? push
		echo push | xargs git
		echo x | sh
		eval "$x"
		rm $FLAGS x
		echo "${x@P}"
		echo 'unfinished`)
	p.expect(Allow, `
		git pull
		git commit -m push
		git log --grep push
		git add $FILES
		git pushy
		echo git push
		grep -r 'git push' .
		timeout 5 grep curl x
		ls | xargs -0 grep 'curl ('
		command -v curl
		cat <<'EOF'⏎$(git push)⏎EOF
		true # ; git push
		bash build.sh curl
		rm -r x
		rm -R x
		git branch -d x
		git commit -am x
		kubectl delete job pod`)
}

func TestAllowCoversOnlyWhatWasUnderstood(t *testing.T) {
	allowed := []string{"npm test", "git", "go test", "make", "node", "python3", "sed", "sudo", "xargs", "env", "bash", "source", "find", "npx", "npx vitest"}
	covered := `
		npm test
		'npm' "test" -- --watch=false src/*.js
		npm test && go test ./... | tail -5; git status
		cd src && npm test && cd .. && make
		(cd src && npm test) 2>&1
		CI=1 timeout 60 npm test >/dev/null 2>&1
		time npm test > src/test.log
		npm test; echo "exit $?"
		npm test <<'EOF'⏎$(x)⏎EOF
		node build.js
		npx vitest run`
	uncovered := `
		npm testing
		npm publish
		npm test; curl x
		npm test | sh
		npm test (
		$NPM test
		npm test $FLAGS
		npm test *
		npm test {--a,--b}
		npm test $(id)
		npm test "´id´"
		npm test <(id)
		npm test <<EOF⏎$(id)⏎EOF
		npm test; echo $((x))
		npm test; echo ${x@P}
		npm test; echo ${a[x]}
		npm test; printf -v PATH .
		npm test; test -v 'a[$(id)]'
		PATH=. npm test
		NODE_OPTIONS=--require=x npm test
		CI=$X npm test
		PATH=.; npm test
		export PATH=.; npm test
		source x && npm test
		npm() { id; }; npm test
		for PATH in .; do npm test; done
		npm test {PATH}>/dev/null
		npm test > $OUT
		npm test > ../x
		npm test >& ../x
		npm test >> ~/.bashrc
		npm test > out/key
		npm test > out/../x
		npm test > dangling
		npm test > .git/config
		npm test > /dev/tcp/localhost/1
		{ npm test; } > /x
		cd .. && npm test
		cd out && npm test
		cd && npm test
		cd src; npm test > ../x
		./npm test
		src/../npm test
		sudo npm test
		xargs npm test
		env PATH=. npm test
		bash -c 'npm test'
		npx other
		node -e 'x'
		python3 -c 'x'
		echo x | python3
		python3 - <<< x
		sed 'e id' x
		git -c core.pager=id log
		git log --output=x
		git fetch --upload-p=id
		git rebase -x id
		go test -exec id
		make SHELL=id
		find . -delete
		npm test ` + "\r" + `#; id`

	withoutSandbox := newPlace(t, false, rulesFor("allow", "", allowed...))
	withoutSandbox.expect(Allow, covered)
	withoutSandbox.expect(Ask, uncovered)

	granting := newPlace(t, true, rulesFor("allow", `grant = ["unsandboxed"]`, allowed...))
	granting.expect(Allow, covered, "unsandboxed")
	granting.expect(Ask, uncovered, "unsandboxed")
}

func TestWithoutASandboxOnlyReadingTheWorkspaceIsFree(t *testing.T) {
	p := newPlace(t, false, "")

	p.expect(Allow, `
		ls -la
		cat src/main.go | grep -n /api/ | wc -l
		git status --short && git diff HEAD~1..HEAD
		find . -name '*.go' | sort
		wc -l src/*.go
		echo $PATH`)
	p.expect(Ask, `
		make
		git commit
		echo x > src/main.go
		sort -o x y
		rg --pre id x
		cat ~/.ssh/key
		cat ../.ssh/*
		cat out/key
		cat < out/key
		grep --file=../.ssh/key x
		./ls`)
}

func TestAnotherShellOrDirectoryOrCarriedVariableIsNotCovered(t *testing.T) {
	p := newPlace(t, true, rulesFor("allow", `grant = ["network", "unsandboxed"]`, "docker ps"))
	request := func(change func(*Request)) Verdict {
		r := Request{Command: "docker ps", Dir: p.Workspace, Shell: "/bin/bash"}
		change(&r)
		return p.Check(r)
	}

	assert.False(t, request(func(r *Request) { r.Carried = []string{"CI"} }).Sandboxed)
	assert.Empty(t, request(func(r *Request) { r.Shell = "/bin/zsh" }).Needs)
	assert.Empty(t, request(func(r *Request) { r.Dir = p.Home }).Needs)
	assert.Equal(t, []Need{Network}, request(func(r *Request) { r.Carried = []string{"PATH"} }).Needs)
	asked := request(func(r *Request) { r.Carried, r.Needs = []string{"PATH"}, []Need{Unsandboxed} })
	assert.Equal(t, Ask, asked.Decision)
	assert.Contains(t, asked.Reason, "inherits PATH")
	destroys := request(func(r *Request) {
		r.Command, r.Carried, r.Needs = "git clean -f", []string{"B", "A"}, []Need{Unsandboxed}
	})
	assert.Equal(t, losesWork+"; it inherits A, B from earlier commands", destroys.Reason)
}

func TestGrantReachesOnlyItsOwnCommands(t *testing.T) {
	p := newPlace(t, true, rulesFor("allow", `grant = ["network", "write:~/data"]`, "git fetch")+rulesFor("allow", "", "curl"))

	assert.Equal(t, []Need{Network, Need("write:" + p.Home + "/data/")}, p.check("git fetch | tail").Needs)
	assert.Empty(t, p.check("git fetch && curl x").Needs)
	assert.True(t, p.check("curl x").Sandboxed)
	p.expect(Allow, "git fetch", "network", "write:../data/sub")
	p.expect(Ask, "git fetch", "write:~/database")
	p.expect(Ask, "git fetch", "unsandboxed")
	p.expect(Ask, "git fetch && curl x\ncurl x\nls", "network")
}

func TestNeedToWriteNamesWhatWouldBeGranted(t *testing.T) {
	p := newPlace(t, true, "")

	for need, want := range map[string]string{"write:out/key": "/.ssh/key", "Write: ~/.ssh/new": "/.ssh", "write:../new/": "/new/"} {
		assert.Equal(t, []Need{Need("write:" + p.Home + want)}, p.check("make", need).Needs)
	}
	for _, wrong := range []string{"write:", "internet", "network:x", "write:loop"} {
		_, err := p.ParseNeeds([]string{wrong}, p.Workspace)
		assert.Error(t, err, wrong)
	}
}

func TestInstallAsksForTheNetworkOncePerPackageManager(t *testing.T) {
	for _, session := range []string{`
		npm create vite@latest app -- --template react && cd app && npm install
		npm i -D vitest 2>&1 | tail -5
		rm -rf node_modules && npm ci
		npx -y create-vite app
		mkdir x && cd x && npm init -y && npm --prefix . install y`, `
		python3 -m venv .venv && .venv/bin/pip install requests
		source .venv/bin/activate && pip install -r requirements.txt
		.venv/bin/python -m pip install -e '.[dev]'
		pip3 install x`, `
		go mod tidy
		go install example.com/tool@latest
		go get example.com/x@latest && go test ./...`, `
		cargo fetch
		cargo add serde && cargo +nightly build`, `
		yarn
		yarn add x`,
	} {
		p := newPlace(t, true, "")
		p.expect(Ask, session)
		first, _, _ := strings.Cut(strings.TrimSpace(session), "\n")
		v := p.check(first)
		assert.Equal(t, []Need{Network}, v.Needs)

		require.NotNil(t, v.Always, v.Reason)
		require.NoError(t, v.Always.Store())

		p.expect(Allow, session)
		assert.Empty(t, p.check("go test ./... && cargo build && npm test").Needs)
		p.expect(Ask, "npm publish\nnpm install && curl x\n./npm install\npnpm install\ngo run .\nsource x && pip install y", "network")
	}
}

func TestRunningAPackageThatIsNotThereAsksForTheNetwork(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.Workspace+"/node_modules/.bin/tsc", "")

	for _, command := range []string{"npx -y pnpm@10 install --frozen-lockfile", "npx @scope/tool@latest", "npx --yes cowsay", "pnpm dlx cowsay"} {
		assert.Equal(t, []Need{Network}, p.check(command).Needs, command)
	}
	p.expect(Allow, "npx -y tsc\nnpx @scope/tool\nnpx vitest -y\nnpx --offline tool@1\nnpx")
}

func TestAlwaysStoresTheNarrowestRuleForThisWorkspace(t *testing.T) {
	p := newPlace(t, true, "")
	for command, want := range map[string]string{
		"git fetch origin | tail": "In this workspace, let `git fetch`, with any arguments, use the network",
		"npm run deploy -- x":     "In this workspace, let `npm run deploy`, with any arguments, use the network",
		`curl -o "it's" 'a?b'`:    "In this workspace, let exactly `curl -o 'it'\\''s' 'a?b'` use the network",
		"go build ./...":          "In this workspace, let go use the network to fetch packages",
		"echo hi":                 "In this workspace, let exactly `echo hi` use the network",
	} {
		always := p.check(command, "network").Always
		require.NotNil(t, always, command)
		assert.Equal(t, want, always.Text())
		require.NoError(t, always.Store())
		p.expect(Allow, command, "network")
	}
	p.expect(Ask, "git push\nnpm run other\ncurl -o \"it's\" 'a?b' more", "network")
	for _, command := range []string{"curl $URL", "bash -c ls", "curl $(id)", "sudo ls", "python3", "curl \u202ex", "'if' x", "a; b; c; d; e"} {
		assert.Nil(t, p.check(command, "network").Always, command)
	}

	p.Workspace += "/src"
	p.expect(Ask, "git fetch", "network")
}

func TestHugeCommandsAreJudged(t *testing.T) {
	p := newPlace(t, true, rulesFor("deny", "", "git push"))

	assert.Equal(t, Ask, p.check(strings.Repeat("sudo -a ", 2000)+"ls").Decision)
	assert.Equal(t, Ask, p.check(strings.Repeat("$(", 100000)).Decision)
	assert.Equal(t, Allow, p.check("echo "+strings.Repeat("x", 1<<20-5)).Decision)
	assert.Equal(t, Deny, p.check(strings.Repeat("cd a && ", 5000)+"git push").Decision)
}

func TestXargsWithoutAProgramOnlyPrints(t *testing.T) {
	p := newPlace(t, true, rulesFor("deny", "", "git push"))

	p.expect(Allow, "ls | xargs\nls | xargs -r")
	p.expect(Ask, "ls | xargs git\nls | xargs env")
}
