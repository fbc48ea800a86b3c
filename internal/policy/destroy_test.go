//go:build unix

package policy

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/chipd/chipd/internal/editortest"
)

func TestDestroyingWorkOrHistoryAsks(t *testing.T) {
	p := newPlace(t, true, rulesFor("allow", "", "git", "rm"))

	p.expect(Ask, `
		git reset --hard HEAD~1
		git read-tree -u --reset HEAD
		git checkout-index -fa
		git -C . reset HEAD --har
		$GIT reset --hard
		git $(cat what) x
		mode=--hard; git reset $mode
		g() { git "$@"; }; g reset --hard
		git clean -xdf
		git clean -fd -enode_modules
		git clean -f -e -n
		git clean -fn --no-dry-run
		git clean -f -- -n
		git checkout -- x
		git checkout .
		git checkout src/main.go
		git -C src checkout main.go
		cd "$(cat where)" && git checkout main.go
		git diff --name-only | xargs git checkout
		git checkout HEAD~1 x
		git checkout -f main
		git checkout -p
		git restore x
		git restore -SW x
		git restore -sSTABLE x
		git switch --discard-changes main
		git stash drop
		git worktree remove --force ../x
		git push -f
		git push origin +main
		git push --force-with-lease
		git push origin :old
		git branch -D old
		git reflog expire --all
		git gc --prune=now
		git filter-branch
		bash -c 'git reset --hard'`)
	assert.Nil(t, p.check("git reset --hard").Always)
}

func TestRemovingWhatMayBeTheProjectAsks(t *testing.T) {
	p := newPlace(t, true, "")
	p.write(p.Workspace+"/.git/HEAD", "")
	p.Folders = []string{p.Home + "/second"}

	p.expect(Ask, `
		rm -rf .git
		rm -rf .git*
		rm -rf .[!.]*
		rm -rf .git/objects
		rm -rf .
		rm -r ./*
		rm -rf {*,.*}
		rm -rf */
		rm -rf ../pro*
		rm -rf ../second
		rm -rf out/../project
		rm -rf ~
		rm -rf "$PWD"/
		rm -rf "$(pwd)"
		rm -rf "$(git rev-parse --show-toplevel)"
		rm -rf $(ls)
		ls -A | xargs rm -rf
		find . -mindepth 1 -delete
		find . -name .git -exec rm -rf {} +
		find . -name '*.tmp' -o -delete
		find . -delete -name '*.pyc'
		find . ! \( -name a -o -name b \) -delete
		find . -type f -exec rm {} +
		find . -maxdepth 1 -exec sh -c 'rm -rf {}' \;
		cat list | xargs -I % sh -c 'rm -rf %'
		git ls-files -z | xargs -0 rm -f
		cd buld; rm -f *
		rm .git/index
		npx rimraf .git
		rm -rf ./$UNSET/*
		rm -rf "$UNSET"/*
		(cd src && true); rm -rf *
		cd buld; rm -rf *
		cd buld || true; rm -rf *
		cd src | true; rm -rf *
		cd src & rm -rf *
		cd "$UNSET" && rm -rf *
		cd src && cd - && rm -rf *
		pushd src && popd && rm -rf *
		cd src && rm -rf ../../project
		cd src && for i in 1 2; do rm -rf *; cd ..; done
		cd src && up() { cd ..; } && up && rm -rf *
		f() { cd src; } && rm -rf *
		cd src && source x && rm -rf *
		cd src && eval 'cd ..' && rm -rf *
		cd src && env -C .. bash -c 'rm -rf *'
		cd src && trap 'rm -rf *' EXIT && cd ..
		set -e; cd buld && true; rm -rf *
		d=src; true && d=.; rm -rf $d/*
		d=src bash -c true; rm -rf ./$d/*
		d=src; bash -c 'rm -rf ./$d/*'
		d=src; unset d; rm -rf ./$d/*
		read d; rm -rf "$d"
		for d in dist .git; do rm -rf $d; done`)
	p.expect(Allow, `
		rm -rf dist
		rm -rf .github .gitignore *.egg-info build* dist/* dist/.* packages/*/node_modules
		rm -rf .git/rebase-merge .git/index.lock
		rm -rf {dist,build}
		cd build || exit 1; rm -rf *
		set -euo pipefail; cd build; rm -rf *
		(cd build && rm -rf *) && make
		if cd build; then rm -rf *; fi
		cd "$(cat where)" && rm -rf dist build/*
		source .venv/bin/activate && cd build && rm -rf *
		out=dist; rm -rf "$out"/* ./$out
		rm -rf "${OUT:-dist}"/* "${UNSET:?}"/*
		dirs=(dist build); rm -rf "${dirs[@]}"
		tmp=$(mktemp -d); trap 'rm -rf "$tmp"' EXIT; cd "$tmp" && rm -rf *
		clean() { rm -rf "$1"; }; clean dist
		rm -rf "out-$(date +%s)" /tmp/test-$$ "build/$(cat name)"
		for d in packages/*; do rm -rf "$d/dist"; (cd "$d" && rm -rf build); done
		for d in a b; do cd $d; rm -rf dist; cd ..; done
		find . -name __pycache__ -type d -exec rm -rf {} +
		find . -name node_modules -prune -print0 | xargs -0 rm -rf
		find . -type d -empty -delete
		find build -delete
		find . \( -name .git -o -name vendor \) -prune -o \( -name '*.orig' -o -name '*.rej' \) -exec rm {} +
		find . -name dist -exec sh -c 'rm -rf {}' \;
		cat list | xargs -I{} rm -rf {}/dist
		grep -l x *.log | xargs rm
		rm -f *.log dist/* "$(cat name)" .git/index.lock
		$MAKE clean
		git checkout "$(git describe --tags)"
		git checkout main --
		git -C clean status`)
}

func TestPatternThatIsNotUTF8MakesAPathUnknown(t *testing.T) {
	p := newPlace(t, true, "")

	p.expect(Ask, `
		rm -rf ${HOME#$'\xff'}
		p=$'\xe9'; rm -rf "${HOME%$p}"`)
	p.expect(Allow, `f=dist.tar; rm -rf "${f%.*}" "${UNSET:-$f}"`)
}

func TestVariablesOfTheCommandsEnvironmentCount(t *testing.T) {
	p := newPlace(t, true, "")
	with := func(value string) Decision {
		getenv := func(name string) string { return map[string]string{"OUT": value}[name] }
		return p.Check(Request{Command: `rm -rf "./$OUT"/*`, Dir: p.Workspace, Shell: "bash", Getenv: getenv}).Decision
	}

	assert.Equal(t, []Decision{Allow, Ask, Ask}, []Decision{with("dist"), with(""), with("src/..")})
}

func TestTakingASideAsksOnlyOutsideAConflict(t *testing.T) {
	p := newRepository(t, `
		git switch -qc topic; echo theirs > both; git add .; git commit -qm theirs
		git switch -q main; echo ours > both; git add .; git commit -qm ours`)
	p.expect(Ask, "git checkout --theirs both")

	p.run("! git merge topic")

	p.expect(Allow, "git checkout --theirs both\ngit checkout --ours -- both && git add both\ngit -C src restore --theirs ../both")
	p.expect(Ask, "git checkout --theirs both src/main.go\ngit checkout --theirs .\ngit checkout both")
}

func TestMovingABranchAsksOnlyIfItsCommitsWouldBeLeftBehind(t *testing.T) {
	p := newRepository(t, "git branch merged; git branch src; git switch -qc topic; git commit -qm own --allow-empty; git switch -q main")

	p.expect(Ask, "git checkout -B topic\ngit switch -C topic main\ngit branch -f topic main\ngit branch -M topic")
	p.expect(Allow, "git checkout -B new\ngit checkout -B merged topic\ngit branch -M main\ngit branch -f topic topic\ngit checkout src")
}

// allocated measures work without a clock: every step of judging allocates, and so does every look at a file.
func allocated(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestJudgingGrowsAsTheCommandDoes(t *testing.T) {
	editortest.Heavy(t) // under the race detector, pools also drop items at random, which skews the count
	for _, sandbox := range []bool{true, false} {
		p := newPlace(t, sandbox, stubRules)
		for _, line := range []string{
			"(cd packages/p%d && rm -rf dist)\n", "cd p%d\nrm -rf dist\n", "cd p%d && rm -rf dist && ", "v%d=$v1$v1$v2; rm -rf x$v3\n",
			"for d in a%d b; do cd $d; rm -rf x; done\n", "if [ %d ]; then cd a; else x=1; fi; git status\n", "alpha %d | tail\n",
		} {
			work := func(lines int) float64 {
				var command strings.Builder
				for i := range lines {
					fmt.Fprintf(&command, line, i)
				}
				return allocated(func() { p.check(command.String() + "true") })
			}

			assert.Less(t, work(400)/work(100), 5.0, line)
		}
	}
}

func TestAMegabyteOfCdIsJudged(t *testing.T) {
	editortest.Heavy(t)
	p := newPlace(t, true, "")
	command := strings.Repeat("cd a\n", 1<<20/5-2) + "rm -rf *"

	perByte := allocated(func() { assert.Equal(t, Ask, p.check(command).Decision) }) / float64(len(command))

	assert.Less(t, perByte, 2000.0)
}
